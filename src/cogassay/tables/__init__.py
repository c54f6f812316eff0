"""Files and data frames -> checked trials and participants, and results -> files."""

from cogassay.tables.cells import natural_key
from cogassay.tables.participants import read_table
from cogassay.tables.sources import MOST_BYTES, MOST_ROWS, Source, name_rows
from cogassay.tables.spreadsheets import read_result
from cogassay.tables.text import text_table
from cogassay.tables.trials import read_trials
from cogassay.tables.writing import check_writable, write_folder, write_table

__all__ = [
    "MOST_BYTES",
    "MOST_ROWS",
    "Source",
    "check_writable",
    "name_rows",
    "natural_key",
    "read_result",
    "read_table",
    "read_trials",
    "text_table",
    "write_folder",
    "write_table",
]
