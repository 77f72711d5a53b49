"""The graphs that GraphRAG and LightRAG extract from text, whose edges are described and not labelled."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from krpds.readers import headers
from krpds.readers.graphs.headings import ABOUT_ENDS, FROM, ID, LABEL, NAME, TO, UNDIRECTED
from krpds.readers.table import Cell, Row, Table, texts

_RELATED = "related to"
_BOOKKEEPING = frozenset(
    "id human_readable_id text_unit_ids frequency degree combined_degree source_degree target_degree rank "
    "x y weight order source_id file_path created_at truncate clusters entity_id entity_name".split()
)
_MARKS = (  # any one of these sets of headings, with a description
    *({"human_readable_id"}, {"text_unit_ids"}, {"entity_name", "entity_type"}, {"source_id", "entity_type"}),
    *({"src_id", "keywords"}, {"source_id", "keywords"}, {"source_id", "weight", FROM}),
)
_GRAPHRAG_GRAPH = re.compile(r"(?:create_final_)?(?:entities|relationships)\.(?:parquet|csv)")
_LIGHTRAG_GRAPH = "graph_chunk_entity_relation.graphml"
_GRAPHRAG_FILES = re.compile(
    r"(?:create_|embeddings\.|communit|text_units|documents|covariates)|.*\.(?:json|graphml)$"
)
_LIGHTRAG_FILES = re.compile(r"(?:kv_store|vdb)_.*\.json")
_PHRASE = re.compile(r"(?:[a-z]+(?: [a-z]+){0,4}?)(?= the$| an?$|$)|[\u4e00-\u9fff]{1,6}$")
_LONGEST_KEYWORD = 30


def working_files(files: Sequence[Path]) -> list[Path]:
    """The source text, caches and vectors that lie beside such a graph."""
    microsoft = {
        file.parent
        for file in files
        if file.name in ("text_units.parquet", "create_final_text_units.parquet")
    }
    light = {file.parent for file in files if file.name == _LIGHTRAG_GRAPH}
    return [
        file
        for file in files
        if (file.parent in light and _LIGHTRAG_FILES.fullmatch(file.name))
        or (
            not microsoft.isdisjoint(file.parents)
            and _GRAPHRAG_FILES.match(file.name)
            and not _GRAPHRAG_GRAPH.fullmatch(file.name)
        )
    ]


def extracted(table: Table) -> Table | None:
    """The table as nodes or edges, if it is one of theirs."""
    headings = table.headings
    if "description" not in headings or not any(marks <= set(headings) for marks in _MARKS):
        return None
    for start, end in (FROM, TO), ("src_id", "tgt_id"), ("source", "target"):
        if start in headings and end in headings and LABEL not in headings:
            return _edges(table, start, end)
    typed = "entity_type" in headings or ("text_unit_ids" in headings and "subject_id" not in headings)
    naming = next((h for h in (ID, "entity_name", "entity_id", "title", "name") if h in headings), None)
    return _nodes(table, naming) if naming and typed else None


def _values(cell: Cell) -> list[str]:
    """LightRAG joins the values that it merges, and its early versions quote them."""
    parts = (part.strip() for text in texts(cell) for part in text.split("<SEP>"))
    unquoted = (part[1:-1].strip() if part[:1] == part[-1:] == '"' else part for part in parts)
    return list(dict.fromkeys(filter(None, unquoted)))


def _nodes(table: Table, naming: str) -> Table:
    kinds = [heading for heading in table.headings if heading in ("entity_type", "type")]
    others = [heading for heading in table.headings if heading not in (naming, *kinds)]
    kept = [heading for heading in others if heading not in _BOOKKEEPING]
    table.origin.left_out((heading for heading in others if heading not in kept), "the indexer's own")
    rows = []
    for row in table.rows:
        fields = {heading: _values(cell) for heading, cell in zip(table.headings, row.cells, strict=True)}
        labels = [label.lower() for kind in kinds for label in fields[kind] if label.lower() != "unknown"]
        name = "".join(fields[naming])
        rows.append(Row(row.source, [name, name, labels, *(fields[heading] for heading in kept)]))
    return replace(table, headings=[ID, NAME, LABEL, *kept], rows=rows)


def _edges(table: Table, start: str, end: str) -> Table:
    """A description that says more than its edge becomes a fact about both ends."""
    labelled = headers.find(table.headings, ("relation", "type"))
    read = (
        start,
        end,
        "description",
        "keywords",
        UNDIRECTED,
        "" if labelled is None else table.headings[labelled],
    )
    table.origin.left_out((heading for heading in table.headings if heading not in read), "the indexer's own")
    rows = []
    for row in table.rows:
        fields = {heading: _values(cell) for heading, cell in zip(table.headings, row.cells, strict=True)}
        one, other, said = "".join(fields[start]), "".join(fields[end]), fields["description"]
        label = "".join(fields.get(read[-1], ()))
        if not label and len(said) == 1:
            if backward := _phrase(said[0], other, one):
                one, other = other, one
            if label := backward or _phrase(said[0], one, other):
                said = []
        keyword = ",".join(fields.get("keywords", ()))
        if not label and start == "src_id" and len(keyword) <= _LONGEST_KEYWORD and "," not in keyword:
            label = keyword
        rows.append(Row(row.source, [one, other, label or _RELATED, "" if label else "undirected", said]))
    table.origin.undirected = False
    return replace(table, headings=[FROM, TO, LABEL, UNDIRECTED, ABOUT_ENDS], rows=rows)


def _phrase(description: str, one: str, other: str) -> str:
    """What a sentence of nothing but "One ... Other." has between the names."""
    text, one, other = description.lower().rstrip(".。"), one.lower(), other.lower()
    text = text if text.startswith(one) else text.removeprefix("the ")
    if not (text.startswith(one) and text[len(one) :].endswith(other)):
        return ""
    between = text[len(one) : len(text) - len(other)]
    if between.isascii() and not between[:1] == between[-1:] == " ":
        return ""
    found = _PHRASE.match(between.strip())
    return found[0] if found and found[0] not in ("is", "was", "are", "and", "是", "和") else ""
