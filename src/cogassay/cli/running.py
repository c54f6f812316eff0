"""What every command that analyses trials does: read them, call a function, then save and print."""

from pathlib import Path
from typing import Any

import cogassay
from cogassay.cli.table_options import reading_options

READING = ("column", "code", "constant", "where", "setting", "file_column")


def analyse(
    function: str, task: str, files: list[str], out: Path, report: bool = False, **given: Any
) -> None:
    """A command's arguments bear the names of its function's, so all that were given are passed on."""
    from cogassay.tables import check_writable

    check_writable(out)
    trials = cogassay.read(task, files, **reading_options(*map(given.pop, READING)))
    cogassay.cache_compilation()
    result = getattr(cogassay, function)(
        trials, **{name: value for name, value in given.items() if value is not None}
    )
    if report:
        result.save(out, beside=cogassay.report_of(result).files())
    else:
        result.save(out)
    print(f"{result!r}\n\nThe results are in {out}." + f" Open {out / 'report.html'} to see them." * report)
