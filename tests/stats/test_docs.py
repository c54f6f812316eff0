import pytest
from manual import run_python, text_of

from cogassay import stats


@pytest.mark.parametrize("page", ["statistics.md", "questionnaires.md"])
def test_the_examples_run(page, in_an_empty_folder):
    run_python(page)  # which holds assertions of its own


def test_the_docs_list_each_key_with_its_items_and_bands():
    lines = text_of("questionnaires.md").lower().splitlines()
    for name, key in stats.read_keys().items():
        (row,) = (line for line in lines if line.startswith(f"| `{name}` |"))
        bands = [f"{band} {start}" for band, start in key.bands.items() if start]
        assert all(text in row for text in [f"| {key.items} |", *bands, *key.subscales])
