"""The manual's pages, and the examples in them."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def text_of(page):
    """`page` is a path from the docs folder."""
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)
    assert found
    return found


def run_python(page):
    """Run all of a page's Python, and return its variables."""
    exec("\n".join(blocks(page, "python")), variables := {})
    return variables
