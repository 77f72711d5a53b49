"""Parquet files, whose rows are read as JSON's records are."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from krpds import progress
from krpds.errors import KrpdsError
from krpds.readers.json_records import SHORTEST_VECTOR, read_items
from krpds.readers.json_values import Json
from krpds.readers.limits import MAX_PARQUET_VALUES, MAX_UNPACKED_BYTES, MAX_UNPACKED_CHARACTERS
from krpds.readers.reading import Origin, Place, Reading, quoted
from krpds.readers.table import PlainRows
from krpds.readers.text import check_file, number_text, time_text

_BATCH_ROWS = 256
_INDEX = "__index_level_0__"  # a data frame's row numbers
_NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path, reading: Reading) -> None:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise KrpdsError(f"{path}: reading Parquet needs pyarrow: pip install 'krpds[parquet]'") from None
    check_file(path)
    # Spark and Hive write a table as a folder of parts, with a column's value in a folder's name.
    folders = list(takewhile(lambda folder: "=" in folder.name, path.resolve().parents))
    partition = dict(unquote(folder.name).split("=", 1) for folder in reversed(folders))
    partition = {heading: value for heading, value in partition.items() if value != _NO_PARTITION}
    is_part = folders or path.stem.startswith("part-")
    name = (path.resolve().parents[len(folders)] if is_part else path).stem or path.stem
    origin, before = Origin(path), len(reading.tables)
    try:
        with parquet.ParquetFile(path) as file:
            records = ((place, record | partition) for place, record in _records(file, origin))
            read_items(records, name, origin, reading)
    except KrpdsError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, LookupError) as error:
        raise KrpdsError(f"{path}: not a Parquet file, or a damaged one ({quoted(str(error))})") from error
    if is_part and before and len(reading.tables) == before + 1:
        earlier, part = reading.tables[-2:]
        if (earlier.name, earlier.headings, earlier.origin.path.suffix) == (name, part.headings, path.suffix):
            del reading.tables[-1]
            if isinstance(earlier.rows, PlainRows) and isinstance(part.rows, PlainRows):
                earlier.rows.extend((row.source, row.cells) for row in part.rows)
            else:
                earlier.rows = [*earlier.rows, *part.rows]


def _records(file: Any, origin: Origin) -> Iterator[tuple[Place, Json]]:
    headings = _readable_columns(file, origin)
    number = size = values = 0
    for batch in file.iter_batches(_BATCH_ROWS, columns=headings, use_threads=False):
        progress.report(f"Reading {origin.name}", number / max(file.metadata.num_rows, 1))
        if not number:
            origin.left_out(vectors := [name for name in headings if _holds_vectors(batch[name])], "vectors")
        batch = batch.drop_columns(vectors)
        if (size := size + batch.nbytes) > MAX_UNPACKED_CHARACTERS:
            raise KrpdsError(f"{origin.path}: its values pass the limit of {MAX_UNPACKED_CHARACTERS:,} bytes")
        _check_count(values := values + sum(map(_count, batch.columns)), origin)
        for cells in zip(*map(_values, batch.columns), strict=True):
            number += 1
            yield f"#{number}", dict(zip(map(str.strip, batch.schema.names), cells, strict=True))


def _holds_vectors(column: Any) -> bool:
    from pyarrow import types

    is_list = types.is_nested(column.type) and hasattr(column.type, "value_type")
    return (
        is_list
        and types.is_floating(column.type.value_type)
        and _count(column) >= SHORTEST_VECTOR * len(column)
    )


def _count(column: Any) -> int:
    """Of the values at any depth."""
    if not column.type.num_fields:
        return len(column)
    return sum(map(_count, [column.values] if hasattr(column, "values") else column.flatten()))


def _check_count(values: int, origin: Origin) -> None:
    if values > MAX_PARQUET_VALUES:
        raise KrpdsError(f"{origin.path}: holds more than the limit of {MAX_PARQUET_VALUES:,} values")


def _readable_columns(file: Any, origin: Origin) -> list[str]:
    from pyarrow import types

    def is_binary(kind: Any) -> bool:
        return bool(types.is_binary(kind) or types.is_large_binary(kind) or types.is_fixed_size_binary(kind))

    schema, about = file.schema_arrow, file.metadata
    if repeated := [name for name in schema.names if len(schema.get_all_field_indices(name)) > 1]:
        raise KrpdsError(f"{origin.path}: two columns are headed {quoted(repeated[0])}")
    index = [field.name for field in schema if field.name == _INDEX and types.is_integer(field.type)]
    binary = [field.name for field in schema if is_binary(field.type)]
    origin.left_out(binary, "binary")
    _check_count(about.num_rows * len(schema), origin)
    # Not by each column's own figures: pyarrow ends the process where those are damaged.
    if (
        size := sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
    ) > MAX_UNPACKED_BYTES:
        raise KrpdsError(
            f"{origin.path}: unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}"
        )
    return [name for name in schema.names if name not in (*binary, *index)]


def _values(column: Any) -> list[Json]:
    import pyarrow

    kind = column.type
    if pyarrow.types.is_float32(kind):  # whose 0.1 would widen to 0.10000000149
        column = column.cast("string").cast("double")
    elif pyarrow.types.is_timestamp(kind):
        column = column.cast(pyarrow.timestamp("us", kind.tz), safe=False)
    return [_plain(value) for value in column.to_pylist()]


def _plain(value: object) -> Json:
    match value:
        case str():
            return value.replace("\r\n", "\n")
        case None | bool():
            return value
        case float():
            return number_text(value)
        case Decimal():
            return f"{value:f}"
        case datetime() | date() | time() | timedelta():
            return time_text(value)
        case dict():
            return {str(name).strip(): _plain(inner) for name, inner in value.items()}
        case list() if value and isinstance(value[0], tuple):  # a map
            return _plain(dict(value))
        case list():
            return [_plain(inner) for inner in value]
    return None if isinstance(value, bytes) else str(value)
