"""JSON Lines: a triple or a record on each line."""

from pathlib import Path

from krpds.readers.json_file import read_document
from krpds.readers.json_records import read_items
from krpds.readers.json_values import parse
from krpds.readers.reading import Origin, Reading
from krpds.readers.text import read_text, split_lines


def read_json_lines(path: Path, reading: Reading) -> None:
    origin = Origin(path)
    text = read_text(origin, reading.options.encoding)
    if text.lstrip()[:1] == "[" and text.lstrip()[1:].lstrip()[:1] in ("{", "["):
        return read_document(text, origin, reading)  # one list of records, under the wrong ending
    lines = enumerate(split_lines(text, origin), 1)
    del text
    # Files that were joined end to end have a byte-order mark at the start of each.
    items = ((number, parse(line.lstrip("\ufeff"), origin, number)) for number, line in lines if line.strip())
    return read_items(items, origin, reading)
