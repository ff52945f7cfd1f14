"""Parquet files."""

import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.tables.reading.cells import RawTable
from fsmetrics.tables.reading.formats.files import FileBytes, parsing
from fsmetrics.tables.reading.limits import check_expanded_size, check_shape
from fsmetrics.tables.reading.types.typed import typed_column


def read_parquet(file: FileBytes, notes: list[str]) -> RawTable:
    import pyarrow.parquet as pq

    with parsing("Parquet"), file.open() as stream:
        metadata = pq.read_metadata(stream)
        groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]
        check_shape(max(metadata.num_rows, sum(group.num_rows for group in groups)), metadata.num_columns)
        check_expanded_size(sum(group.total_byte_size for group in groups))
        # As dictionaries, repeated texts can be measured before they are spelled out.
        # Reading ahead would leave threads holding the stream, which can abort Python as it exits.
        parquet = pq.ParquetFile(
            stream, metadata=metadata, read_dictionary=range(metadata.num_columns), pre_buffer=False
        )
        table = parquet.read(use_threads=False)
        table.validate(full=True)
        check_expanded_size(sum(_text_size(chunk) for column in table.columns for chunk in column.chunks))
        stated = (table.schema.pandas_metadata or {}).get("columns", [])
        categorical = {column["name"] for column in stated if column["pandas_type"] == "categorical"}
        return RawTable(
            [
                typed_column(name, column, notes, "category" if name in categorical else None)
                for name, column in zip(table.column_names, table.columns, strict=True)
                if not name.startswith("__index_level_")  # The unnamed index of a pandas frame
            ]
        )


def _text_size(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type) or pa.types.is_primitive(chunk.type.value_type):
        return 0
    return pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
