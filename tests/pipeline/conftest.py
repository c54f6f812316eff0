import shutil

import pytest
from small_study import write_data

from cogassay.inference import jobs


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    write_data(folder := tmp_path_factory.mktemp("data"))
    return folder


@pytest.fixture
def study(data, tmp_path):
    """Writes a study file beside a copy of the data."""
    shutil.copytree(data, tmp_path, dirs_exist_ok=True)

    def written(text):
        (path := tmp_path / "study.toml").write_text(text, encoding="utf-8")
        return path

    return written


@pytest.fixture
def fitted(monkeypatch):
    """Every job that is really fitted."""
    seen, estimated = [], jobs._estimated
    monkeypatch.setattr(jobs, "_estimated", lambda job, *rest: seen.append(job) or estimated(job, *rest))
    return seen
