"""The one reader: a file as people save it, or a DataFrame, becomes a checked table."""

from fsmetrics.errors import InputError, Remedy, explained_by
from fsmetrics.tables.reading.frames import table_from_frame
from fsmetrics.tables.reading.loading import load_table, read_table, sheet_names
from fsmetrics.tables.reading.table import Table, describe_columns
