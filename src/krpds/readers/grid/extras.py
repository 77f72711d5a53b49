"""Rows among a table's that are no records: its header again, section headings and footnotes."""

import re
from itertools import pairwise

from krpds.readers.grid.rows import SAMPLE_ROWS, Row, holds_figures, is_figure
from krpds.readers.reading import Origin

_FOOTNOTE = re.compile(
    r"(?i)[*†]|(?:notes?|sources?|n\.?b\.?|注|备注|说明|(?:数据|资料)?来源) ?\d?[:：]|\(?\d+ rows?\b"
)
_SIGN_OFF = re.compile(
    r"(?i)(?:report )?(?:generated|printed|exported|prepared|downloaded|last updated)(?: (?:on|by|at)\b|:)|"
    r"page \d+(?: of |/)\d+$|end of (?:report|file|list|data)$|(?:record|row) count\b|"
    r"(?:制表|填表|审核|批准|打印|导出)\w{0,2}[:：]"
)


def without_repeats(header: Row, body: list[Row], origin: Origin) -> list[Row]:
    """As in files that were joined or paged."""
    origin.skipped([row.place for row in body if row.cells == header.cells], "the header again")
    return [row for row in body if row.cells != header.cells]


def without_footnotes(body: list[Row], header: Row, origin: Origin) -> list[Row]:
    end = _start_of_notes(body)
    if end < len(body):
        origin.skipped([note.place for note in body[end:]], "below the table")
        return body[:end]
    while end and (body[end - 1].filled == 1 or _closes(body[end - 1], header, body)):
        end -= 1
    spaced = end > 1 and all(row.after_gap for row in body[1:end])
    for n, row in enumerate(body[end:] if end else (), end):
        marked = _FOOTNOTE.match(row.cell(header.start)) or _SIGN_OFF.match(row.cells[row.start])
        if (row.after_gap and not spaced) or row.spans or marked:
            origin.skipped([note.place for note in body[n:]], "below the table")
            return body[:n]
    return body


def _start_of_notes(body: list[Row]) -> int:
    """Under a wider table, a gap and a word such as "Notes" open lines of a label and a remark."""
    for n in range(len(body) - 1, 0, -1) if body[0].filled > 2 else ():
        row = body[n]
        if row.filled > 2:
            break
        label = row.cells[row.start]
        if row.after_gap and (_SIGN_OFF.match(label) or (row.filled == 1 and _FOOTNOTE.match(f"{label}:"))):
            return n
    return len(body)


def _closes(row: Row, header: Row, body: list[Row]) -> bool:
    """Whether a row signs a report off, or is a label and a figure that stand apart under dates or ids."""
    label, sparse = row.cells[row.start], row.filled < header.filled
    if _SIGN_OFF.match(label):
        return row.after_gap or (sparse and bool(re.search("[:：]", label)))
    if row.filled != 2 or not sparse or not row.after_gap:
        return False
    above = [other for other in body[:SAMPLE_ROWS] if other is not row]
    return label.endswith((":", "：")) or (not is_figure(label) and holds_figures(above, row.start))


def with_sections(header: Row, body: list[Row], origin: Origin) -> list[Row]:
    """Lone cells that head runs of rows, from the first row on, become a column."""
    first = body[0]
    if first.filled > 1 or header.filled < 2 or "section" in header.cells:
        return body
    lone = {n for n, row in enumerate(body) if row.filled == 1 and row.cells[first.start]}
    if len(lone) < 2 or len(body) - 1 in lone or any(b - a == 1 for a, b in pairwise(sorted(lone))):
        return body
    marked = all(body[n].spans or body[n].after_gap for n in lone - {0})
    if any(is_figure(body[n].cells[first.start]) for n in lone) or not (marked or len(body) >= 3 * len(lone)):
        return body
    header.cells.append("section")
    section, rows = "", []
    for n, row in enumerate(body):
        if n in lone:
            section = row.cells[first.start]
        else:
            rows.append(row.with_cells([*row.cells, section]))
    origin.remarks.append(f"took {origin.describe([body[n].place for n in sorted(lone)])} as 'section'")
    return rows
