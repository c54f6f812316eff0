"""However the work is split, interrupted or moved, a seed gives one answer."""

import os
import signal
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import cogassay
from cogassay import InputError
from cogassay.modelling import likelihood
from cogassay.validation import executors, journal, running, studies


def recover(task, model="follow", repeats=12, **options):
    return cogassay.recover(task, model, n=12, repeats=repeats, **{"progress": False} | options)


@pytest.fixture(scope="module")
def serial(own_task):
    return recover(own_task, workers=1)


def assert_same(result, other):
    for name, table in result.tables.items():
        pd.testing.assert_frame_equal(table, other.tables[name], check_exact=True)


@pytest.fixture
def ran(monkeypatch):
    """The repeats that this process works on."""
    repeats, run_batch = [], executors.run_batch
    monkeypatch.setattr(executors, "run_batch", lambda e, own: repeats.extend(own) or run_batch(e, own))
    return repeats


def test_the_size_of_batches_and_the_number_of_repeats_change_nothing(own_task, serial, monkeypatch):
    monkeypatch.setattr(running, "STUDIES_A_BATCH", 1)
    fewer = recover(own_task, repeats=3, workers=1).estimates
    pd.testing.assert_frame_equal(fewer, serial.estimates[: len(fewer)], check_exact=True)
    assert not recover(own_task, repeats=3, workers=1, seed=2).estimates.equals(fewer)


def test_processes_give_the_serial_result_for_a_user_s_own_model(own_task, serial, ran):
    assert_same(recover(own_task, workers=2), serial)
    assert ran == []


def test_a_dask_cluster_gives_the_serial_result_though_a_worker_is_killed(own_task, serial, ran, tmp_path):
    distributed = pytest.importorskip("distributed")
    model, death, tester, begun = cogassay.get_model(own_task, "follow"), tmp_path / "died", os.getpid(), []

    def design(*arguments):
        """The first worker to begin its third study dies in the middle of it."""
        begun.append(os.getpid())
        if os.getpid() != tester and begun.count(os.getpid()) == 3 and not death.exists():
            death.touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return model.task.design(*arguments)

    doomed = replace(model, task=replace(model.task, design=design))
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **local
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        assert_same(recover(doomed.task, doomed, client=cluster.scheduler_address), serial)
        assert death.exists()
        assert ran == []
        with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="another version"):
            patch.setattr(executors, "code_fingerprint", lambda: "edited")
            recover(own_task, repeats=1, client=client)


def test_on_an_accelerator_concurrent_fits_share_their_calls(own_task, monkeypatch):
    monkeypatch.setattr(running, "_batches", lambda *_: [executors.Batch(0, range(3))])
    calls, evaluate = [], likelihood.Likelihood.__call__

    def counted(self, draws, records):
        calls.append((self.serial, set(records // 12)))
        return evaluate(self, draws, records)

    asked = {"parameter": "lean", "n": 12, "trials": 8, "repeats": 3, "workers": 1, "progress": False}
    expected = cogassay.power(own_task, "lean", **asked).studies
    monkeypatch.setattr(likelihood.Likelihood, "__call__", counted)
    monkeypatch.setattr(studies, "on_cpu", lambda: False)
    pd.testing.assert_frame_equal(cogassay.power(own_task, "lean", **asked).studies, expected, atol=1e-3)
    assert calls[0] == (False, {0, 1, 2})  # one call holds participants of all three studies


def test_an_interrupted_run_resumes(own_task, serial, ran, tmp_path):
    def interrupt(message):
        if len(ran) >= 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        recover(own_task, workers=1, resume=tmp_path, progress=interrupt)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-40])  # as if the power had failed while the last study was written
    ran.clear()
    assert_same(recover(own_task, workers=1, resume=tmp_path), serial)
    assert ran == list(range(5, 12))
    assert_same(recover(own_task, workers=1, resume=tmp_path), serial)
    assert len(ran) == 7


def test_nothing_is_reused_after_any_change(own_task, ran, tmp_path, monkeypatch):
    def runs(task=own_task, model="lean", **options):
        ran.clear()
        recover(task, model, repeats=1, resume=tmp_path / "finished", **options)
        return bool(ran)

    def edited(old, new):
        copy = tmp_path / "edited.py"
        copy.write_text(Path(own_task.removesuffix(":task")).read_text().replace(old, new))
        return f"{copy}:task"

    assert runs()
    assert not runs(edited("# nothing", ""))
    assert runs(seed=2)
    assert runs(method="laplace")
    assert runs(settings={"trials": 41})
    assert runs(edited("Logistic(p.lean)", "Logistic(p.lean * 1.0000001)"))
    assert runs(edited('{"lean": Real()}', '{"lean": Real(scale=1)}'))
    assert runs(edited("[-1.0, 1.0]", "[-1.0, 2.0]"))
    monkeypatch.setattr(journal, "code_fingerprint", lambda: "another release")
    assert runs()


def test_failures_are_counted_and_spare_their_batch(own_task, serial):
    model = cogassay.get_model(own_task, "follow")

    def fragile(settings, n, rng, session):
        steps = model.task.design(settings, n, rng, session)
        for trial, step in enumerate(steps):
            if n == 12 and trial == 0 and step.shown["hint"][0] > 0:
                raise RuntimeError("the design broke")
            yield step

    broken = replace(model, task=replace(model.task, design=fragile))
    result = recover(broken.task, broken, workers=1)
    failed = result.fits["error"] == "RuntimeError: the design broke"
    assert 0 < failed.sum() < 12
    assert result.recovery[["failed", "studies"]].iloc[0].tolist() == [failed.sum(), 12 - failed.sum()]
    assert f"{failed.sum()} of 12 simulated studies failed" in repr(result)
    assert result.fits["ibic"][~failed].equals(serial.fits["ibic"][~failed])

    planned = cogassay.power(
        broken.task, broken, parameter="lean", n=12, repeats=8, workers=1, progress=False
    )
    row = planned.power.iloc[0]
    assert 0 < row["failed"] == planned.studies["p"].isna().sum() == 8 - row["studies"]
    assert "the design broke" in " ".join(planned.notes)


def test_fits_that_do_not_converge_are_counted_and_a_run_of_failures_is_an_error(own_task, monkeypatch):
    fit_job = studies.fit_job

    def stuck(*arguments, **options):
        posterior = fit_job(*arguments, **options)
        return replace(posterior, estimate=replace(posterior.estimate, converged=False))

    monkeypatch.setattr(studies, "fit_job", stuck)
    assert "2 of 2 fits did not converge" in repr(recover(own_task, repeats=2))
    planned = cogassay.power(own_task, "lean", parameter="lean", n=12, repeats=2, progress=False)
    assert planned.power[["studies", "not_converged"]].iloc[0].tolist() == [2, 2]
    monkeypatch.setattr(studies, "fit_job", lambda *_, **__: 1 / 0)
    with pytest.raises(InputError, match=r"Every simulated study failed.*ZeroDivisionError"):
        recover(own_task, repeats=2)
