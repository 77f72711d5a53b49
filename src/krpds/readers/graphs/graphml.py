"""GraphML, with the ways in which TinkerPop, APOC and yEd give labels."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from krpds.readers import headers
from krpds.readers.graphs.headings import FROM, ID, LABEL, TO, UNDIRECTED
from krpds.readers.reading import Origin, Reading
from krpds.readers.records import Record, table_of
from krpds.readers.text import read_text
from krpds.readers.xml_parser import local, xml_parser

_DRAWING = frozenset(("x", "y", "z", "r", "g", "b", "size"))  # Gephi writes all of them but z
_EDGE_LABELS = (
    "labele",
    "relation",
    "relationship",
    "predicate",
    "label",
    "edgelabel",
    "type",
    "interaction",
)


@dataclass
class _Key:
    name: str
    domain: str
    drawn: bool  # it holds yEd's picture of a node or edge
    default: str = ""


@dataclass
class _Scanner:
    origin: Origin
    parser: expat.XMLParserType = field(default_factory=xml_parser)
    keys: dict[str, _Key] = field(default_factory=dict)
    found: dict[str, list[Record]] = field(default_factory=lambda: {"node": [], "edge": []})
    open_records: list[Record] = field(default_factory=list)  # a node may hold a graph
    undirected: list[bool] = field(default_factory=list)
    key: _Key | None = None
    text: list[str] | None = None  # where it is being kept
    hyperedges: list[int] = field(default_factory=list)

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag, line = local(name), self.parser.CurrentLineNumber
        if tag == "key":
            heading = attributes.get("attr.name") or attributes.get("id", "")
            self.key = _Key(heading.strip(), attributes.get("for", "all"), "yfiles.type" in attributes)
            self.keys[attributes.get("id", "")] = self.key
        elif tag == "graph":
            self.undirected.append(attributes.get("edgedefault") == "undirected")
        elif tag in self.found:
            self.open_records.append(Record(line, {}))
            self.found[tag].append(self.open_records[-1])
            self.open_records[-1].fields.update(self._own(tag, attributes))
        elif tag == "data":
            self.key = self.keys.get(own := attributes.get("key", "")) or _Key(own.strip(), "all", False)
            self.text = None if self.key.drawn else []
        elif tag in ("default", "NodeLabel", "EdgeLabel"):
            self.text = []
        elif tag == "hyperedge":
            self.hyperedges.append(line)

    def _own(self, tag: str, attributes: dict[str, str]) -> dict[str, str]:
        if tag == "node":
            return {ID: attributes.get("id", "").strip(), "labels": attributes.get("labels", "")}
        undirected = (
            attributes["directed"] == "false" if "directed" in attributes else any(self.undirected[-1:])
        )
        return {
            FROM: attributes.get("source", "").strip(),
            TO: attributes.get("target", "").strip(),
            UNDIRECTED: "undirected" * undirected,
            "label": attributes.get("label", ""),
        }

    def characters(self, text: str) -> None:
        if self.text is not None:
            self.text.append(text)

    def end(self, name: str) -> None:
        tag = local(name)
        if tag in self.found:
            self.open_records.pop()
        elif tag == "graph":
            self.undirected.pop()
        elif tag in ("data", "default", "NodeLabel", "EdgeLabel") and self.text is not None and self.key:
            text, self.text = "".join(self.text).strip(), None
            if tag == "default":
                self.key.default = "" if self.key.drawn else text
            elif self.open_records and text and self.key.name:
                self.open_records[-1].fields[self.key.name if tag == "data" else "label"] = text


def read_graphml(path: Path, reading: Reading) -> None:
    scanner = _Scanner(origin := Origin(path))
    parser = scanner.parser
    parser.StartElementHandler, parser.EndElementHandler = scanner.start, scanner.end
    parser.CharacterDataHandler = scanner.characters
    try:
        parser.Parse(read_text(origin, reading.options.encoding), True)
    except expat.ExpatError as error:
        raise origin.error(
            parser.CurrentLineNumber, f"not valid XML: {str(error).partition(': line')[0]}"
        ) from error
    origin.skipped(scanner.hyperedges, "hyperedges")
    for tag, records in scanner.found.items():
        defaults = {
            k.name: k.default for k in scanner.keys.values() if k.default and k.domain in (tag, "all")
        }
        records = [
            Record(place, defaults | {h: v for h, v in own.items() if v or h in (ID, FROM, TO)})
            for place, own in records
        ]
        if records:
            own_origin = origin if tag == "node" else Origin(path)
            (_settle_nodes if tag == "node" else _settle_edges)(records, own_origin)
            reading.tables.append(table_of(path.stem if tag == "node" else "edges", records, own_origin))


def _settle_nodes(nodes: list[Record], origin: Origin) -> None:
    drawn = _DRAWING - {"z"} <= nodes[0].fields.keys()
    origin.left_out(sorted(_DRAWING & nodes[0].fields.keys()) if drawn else (), "the drawing")
    for _, fields in nodes:
        for heading in _DRAWING if drawn else ():
            fields.pop(heading, "")
        if "labelV" in fields:
            fields[LABEL] = fields.pop("labelV")
        elif str(fields.get("labels", "")).startswith(":"):
            fields[LABEL] = str(fields.pop("labels")).replace(":", ";")


def _settle_edges(edges: list[Record], _: Origin) -> None:
    headings = list(dict.fromkeys(heading for edge in edges for heading in edge.fields))
    column = headers.find(headings, _EDGE_LABELS)
    for _place, fields in edges:
        fields.pop("Edge Id", "")
        if column is not None:
            fields[LABEL] = [str(fields.pop(headings[column]))] if headings[column] in fields else []
