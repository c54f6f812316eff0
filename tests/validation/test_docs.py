import pytest
from manual import run_python, text_of

import cogassay
from cogassay.tasks.catalogue import task_names


@pytest.mark.parametrize(
    ("page", "result", "tables"),
    [
        ("validation.md", "checks", ["prediction", "one_step", "signature"]),
        ("power.md", "plan", ["power"]),
    ],
)
def test_the_examples_run_and_their_columns_are_explained(page, result, tables, in_an_empty_folder):
    names = run_python(page)
    plain = {"model", "participant", "session", "group", "n", "choices", "along"}
    columns = {column for table in tables for column in names[result].tables[table]} - plain
    assert [column for column in columns if f"`{column}`" not in text_of(page)] == []


@pytest.mark.parametrize("task", task_names())
def test_the_recovery_table_has_every_parameter_of_every_model(task):
    table = text_of("validation.md").split(f"**`{task}`, ")[1].split("\n\n")[1]
    models, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines())
    filled = {
        (model, row[0]) for row in rows for model, cell in zip(models[1:], row[1:], strict=True) if cell
    }
    assert filled == {(m.name, p) for m in cogassay.get_models(task).values() for p in m.parameters}
