"""What every command that analyses trials does: read them, call a function, then save and print."""

from pathlib import Path
from typing import Any

import cogassay
from cogassay.cli.options import Keywords


def analyse(
    function: str,
    task: str,
    files: list[str],
    out: Path,
    reading: Keywords,
    fitting: Keywords,
    changing: Keywords | None = None,
    report: bool = False,
    **own: Any,
) -> None:
    """A command's arguments bear the names of its function's, so all that were given are passed on."""
    from cogassay.tables import check_writable

    check_writable(out)
    trials = cogassay.read(task, files, **reading)
    cogassay.cache_compilation()
    given = {name: value for name, value in (own | fitting | (changing or {})).items() if value is not None}
    result = getattr(cogassay, function)(trials, **given)
    if report:
        pages = {}
        try:
            pages = cogassay.report_of(result).files()
        finally:  # a fit is worth keeping even if drawing it fails or is interrupted
            result.save(out, beside=pages)
    else:
        result.save(out)
    print(f"{result!r}\n\nThe results are in {out}." + f" Open {out / 'report.html'} to see them." * report)
