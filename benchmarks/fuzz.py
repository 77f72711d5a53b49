"""Give damaged input to each of the project's parsers. Each must give a result or a KrpdsError.

    python benchmarks/fuzz.py [--seconds 180] [--seed 0] [--only NAME ...]

The parsers share the processor time equally. An input depends only on the seed, the parser and its number.
The first input to show each fault is kept in a temporary folder, and the exit status is then 1. If the
process dies, the input that killed it is the newest file there.
"""

import argparse
import io
import json
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, NoReturn

import openpyxl
import pyarrow
from pyarrow import parquet

from krpds.cli.lines import _request
from krpds.errors import KrpdsError
from krpds.llm.refusal import Refusal
from krpds.messages import read_turns
from krpds.model import SHIPPED_MODEL
from krpds.reasoning.selector import Selector
from krpds.research.corpora.own import read_conversations
from krpds.research.corpora.questions import read_cases
from krpds.research.evaluation.rating.results import rating_result
from krpds.research.evaluation.rating.sheets import read_sheet, save_score
from krpds.research.evaluation.rating.study import begin_study
from krpds.research.training.presets import paper_recipe
from krpds.server.chores import chore_reply
from krpds.server.own_question import own_question
from krpds.store import Graph
from krpds.store.live.address import read_url
from krpds.wording.decoder.model import Decoder

MAX_MEMORY_BYTES = 4 * 2**30
MAX_SECONDS = 5  # of processor time, for one input
OLD_WORKBOOK = Path(__file__).parent.parent / "tests" / "workbooks" / "club.xls"

NUMBERS = [*"0 -1 1 3 1.5 9999 4294967296 1e308 1e-320 1e999 NaN".split(), "9" * 400, "9" * 5000]
WORDS = "name title id head relation tail items nodes edges Total 名称 fluency item user".split()
PIECES = [
    *"\0\t\n\r \"',;|，:=<>[]{}()\\/#@.-_%&\x1b\x1c\x85\xa0\u2028\ufeff\u0301²٣🙂",
    *("\n\n", '""', "```", "---", "sep=", "\\ud800", "\\u0000", "<<(", "^^", "_:b", "null", "[" * 2000),
    *NUMBERS,
    *WORDS,
]
VALUES = [*NUMBERS, *map(json.dumps, [*WORDS, "", " ", "\0", "\ud800", None, True, [], {}, [[]], [{}]])]
_TOKEN = re.compile(rb"[A-Za-z]+|\d+|[\x80-\xff]+|.", re.DOTALL)

URL = "postgresql://ann:p%40s/s@127.0.0.1:1,[::1]:1/shop?sslmode=disable&password=a&b"
TABLES = [
    'Shops\n\nname,phone,about\nMill,555-0100,"Old,\n""red"""\nQuay,,x\nTotal,3,\n',
    "sep=;\n;id;Product name;price\n0;1;Cup;1,5\n1;2;Jug;2\n",
    "```\n|名称|电话|\n|---|---|\n|北门|010091|\n```\n",
    'head\trelation\ttail\nMill\tnear\t"Quay" side\nQuay\tnear\tMill\n',
    "Mill near Quay\nMill phone 555\n",
    "first name,last name,room\nAnn,Lee,1\n\nAnn,Wu,2\n",
    "name,Day,,Night,\n,min,max,min,max\nunit,kg,kg,%,%\nA,1,2,3,4\nB,1,2,3,4\nTotal,2,4,6,8\n\nNote: x\n",
    "Shops\nname,rent,,van,seats\nTeas,,,,\nMill,5,,Ford,3\nCakes,,,Fiat,2\nInn,6,,,\n\nVans\nvan,fee\nFord,1\n",
    "entity,attribute,value,unit,year,since,head_type\nMill,sales,5,t,2022,1,shop\nMill,near,Inn,,,2,shop\n",
    "id:ID(a),name,tags:string[],:LABEL\n1,Mill,a;b,Shop;Inn\n2,Quay,,Shop\n",
    "~id,~from,~to,~label,km:int\n1,a,b,near,3\n",
    "_id,_labels,name,_start,_end,_type,name\n0,:Shop,Mill,,,,\n1,:Shop,Quay,,,,\n,,,0,1,NEAR,x\n",
    "Source,Target,Type,Weight\nMill,Quay,Undirected,2\n",
]
RECORD = {"name": "Mill", "at": {"town": "Wren"}, "tags": ["a", 1], "staff": [{"name": "Ann", "room": 4}]}
GRAPHS = [
    {"count": 2, "items": [RECORD, {"name": "Quay", "hours": [{"day": "Mon"}]}]},
    {"p1": {"title": "Mill", "x": 1}, "p2": {"title": "Quay", "x": 2}},
    {"Mill": [["Mill", "near", "Quay"]], "Quay": [["Quay", "fee", 3]]},
    {
        "nodes": [{"id": 1, "name": "A"}, {"id": 2, "name": "B"}],
        "edges": [{"source": 1, "target": 2, "type": "r"}],
    },
    [["name", "x"], ["Mill", 1]],
    [{"head": "Mill", "relation": "near", "tail": ["Quay"]}],
    {"a": {"b": [{"name": "A", "b": [{"name": "B"}], "lines": [{"c_id": 1, "n": 2}]}], "c": [{"id": 1}]}},
    [
        {"type": "node", "id": "0", "labels": ["Shop"], "properties": {"name": "Mill"}},
        {"type": "relationship", "label": "NEAR", "start": {"id": "0"}, "end": {"id": "1", "labels": ["A"]}},
    ],
    {"nodes": {"a": {"label": "Mill"}}, "edges": [{"data": {"source": "a", "target": "b", "km": 1}}]},
    {
        "entities": [{"entity_name": "Mill", "entity_type": "shop", "description": "Old."}],
        "relationships": [{"src_id": "Mill", "tgt_id": "Quay", "description": "Mill faces Quay."}],
    },
]
JSON_LD = {
    "@context": ["https://schema.org", {"near": {"@id": "ex:near", "@type": "@id"}}],
    "@graph": [
        {"@id": "ex:a", "@type": "Inn", "near": "ex:b", "fee": {"price": 3, "currency": "EUR"}} | RECORD
    ],
}
RDF_XML = """<!DOCTYPE r [<!ENTITY ex "http://example.org/">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">
<Inn rdf:about="&ex;a"><name xml:lang="en">Mill</name><at rdf:parseType="Resource"><town>Wren</town></at>
<tags><rdf:Bag><rdf:li>a</rdf:li></rdf:Bag></tags><km rdf:datatype="&ex;mile">3</km></Inn></rdf:RDF>"""
GRAPHML = """<graphml><key id="d" for="node" attr.name="name"><default>x</default></key>
<graph edgedefault="undirected"><node id="n0" labels=":Shop"><data key="d">Mill</data><graph><node id="Quay"/>
</graph></node>
<edge source="n0" target="Quay" label="near"><data key="km">3</data></edge></graph></graphml>"""
TURTLE = """@prefix : <http://example.org/> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
:mill :label "Mill"@en , "磨坊"@zh ; :near :quay , :mill ; :url <http://example.org/a%20b.html> .
:quay :label "Mill" ; :at [ :town "Wren" ; :gps [ :n 1.5 ] ] ; :tags ( "a" ( :b ) [ :c 1 ] ) .
:near :label "next to" ; :range :place .
_:a :next _:b . _:b :next _:a ; rdf:first _:a ; rdf:rest _:b ; :mail <mailto:a@example.org> .
:mill a :Inn . :Inn <http://www.w3.org/2000/01/rdf-schema#subClassOf> :Place . :quay a :Place .
"""
WIKIBASE = """@prefix : <http://example.org/entity/> . @prefix wb: <http://wikiba.se/ontology#> .
:Q1 :label "Mill"@en ; <http://example.org/prop/direct/P2> 3.5, :Q2 ; <http://example.org/prop/P2> _:s .
_:s <http://example.org/prop/statement/value/P2> [ wb:quantityAmount 3.5 ; wb:quantityUnit :Q2 ] .
"""
_OFFICE = "urn:oasis:names:tc:opendocument:xmlns"
ODS = {
    "mimetype": b"application/vnd.oasis.opendocument.spreadsheet",
    "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_OFFICE}:manifest:1.0"/>'.encode(),
    "content.xml": f"""<office:document-content xmlns:office="{_OFFICE}:office:1.0"
xmlns:table="{_OFFICE}:table:1.0"><table:table table:name="Shops"><table:table-row>
<table:table-cell office:value-type="string" office:string-value="name"/>
<table:table-cell office:value-type="string" office:string-value="opens"/></table:table-row>
<table:table-row table:number-rows-repeated="2"><table:table-cell table:number-columns-repeated="1"
office:value-type="float" office:value="1.5"/><table:table-cell office:value-type="time"
office:time-value="PT08H30M00S"/></table:table-row></table:table></office:document-content>""".replace(
        ">\n", ">"
    ).encode(),
}
MESSAGES = [{"role": "system", "content": "x"}, {"role": "assistant", "content": "你好"}]
MESSAGES += [{"role": "user", "content": "Fee?"}]
PROMPTS = (
    'Cite <source>.\n<context>\n<source id="1">Mill</source>\n</context>\n<user_query>Fee?</user_query>',
    "Context:\nQuestion: Mill?\n---\n问题：Fee?\nAnswer:",
    '### Task:\nWrite a title for this chat: { "title": "" }\n<chat_history>\nUSER: Fee?\n</chat_history>',
)
ERROR = {"error": {"message": "No model 'tiny' for Mill.", "param": "temperature", "code": 400}}
CASES = [
    {"question": "Fee?", "answer": ["4"], "category": "direct"},
    {"turns": ["Hi", "Fee?"], "facts": [["Mill", "fee", "4"]], "quote": "4", "language": "en"},
    {"messages": MESSAGES, "kind": "unknown"},
]
REPLIES = [
    {"version": 1, "place": f"a:{n}", "context": MESSAGES, "gold": [["a", "b", "c"]], "reply": {"text": "=1"}}
    for n in range(2)
]
CHANGES = ["width=8\nheads=2\nbackbone=scratch", "betas=[0.9, 0.5]\nminutes=1.5\nstay=true\nprecision=bf16"]


def damaged_text(sample: bytes, random: Random) -> bytes:
    tokens = _TOKEN.findall(sample)
    for _ in range(random.choice((1, 1, 2, 4))):
        numbers = [n for n, token in enumerate(tokens) if token.isdigit()]
        at, other = (random.randrange(len(tokens) + 1) for _ in range(2))
        match random.randrange(8):
            case 0:
                del tokens[at : at + random.choice((1, 2, 8, len(tokens)))]
            case 1:
                tokens[at:at] = tokens[other : other + random.randrange(20)]
            case 2:
                tokens[at : at + 1] = tokens[other : other + 1]
            case 3:
                tokens[at : at + 1] = [random.randbytes(1)]
            case 4 | 5 if numbers:
                tokens[random.choice(numbers)] = random.choice(NUMBERS).encode()
            case _:
                tokens[at : at + random.randrange(2)] = [random.choice(PIECES).encode()]
    return b"".join(tokens)


def damaged_json(sample: object, random: Random, indent: int | None = None) -> bytes:
    """Mostly still JSON, with a few values or keys changed, so that it gets past the decoder."""
    root = json.loads(json.dumps([sample]))
    for _ in range(random.choice((1, 1, 2, 4))):
        slots = list(_slots(root))
        (holder, key), (other, other_key) = random.choice(slots), random.choice(slots)
        match random.randrange(6):
            case 0 if holder is not root:
                del holder[key]
            case 1 if isinstance(holder, dict):
                holder[random.choice(WORDS)] = holder.pop(key)
            case 2:
                holder[key] = json.loads(json.dumps(other[other_key]))
            case 3:
                holder[key] = random.choice(([holder[key]], {random.choice(WORDS): holder[key]}))
            case _:
                holder[key] = "@odd"  # filled in as text, since Python cannot write every number
    text = re.sub('"@odd"', lambda _: random.choice(VALUES), json.dumps(root[0], indent=indent)).encode()
    return damaged_text(text, random) if random.random() < 0.25 else text


def _slots(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value[:5])) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


def damaged_zip(parts: Mapping[str, bytes], random: Random) -> bytes:
    chosen = random.choices(list(parts), [1 + 9 * ("sheet1" in name or "content" in name) for name in parts])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in parts.items():
            part = damaged_text(content, random) if name in chosen else content
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return damaged_text(packed.getvalue(), random) if random.random() < 0.1 else packed.getvalue()


def damaged_bytes(sample: bytes, random: Random) -> bytes:
    damaged = bytearray(sample)
    for _ in range(random.choice((1, 1, 2, 8))):
        damaged[random.randrange(len(damaged))] = random.choice((0, 1, 127, 255, random.randrange(256)))
    return bytes(damaged)


def parquet_file() -> bytes:
    saved, row = io.BytesIO(), RECORD | {"tags": ["a"], "fee": 1.5, "since": datetime(2019, 3, 5)}
    parquet.write_table(pyarrow.Table.from_pylist([row, {"name": "Quay"}]), saved, compression="none")
    return saved.getvalue()


def workbook_parts() -> dict[str, bytes]:
    book, saved = openpyxl.Workbook(), io.BytesIO()
    sheet = book.active
    sheet.append(["name", "fee", "since", "takes"])
    sheet.append(["Mill", 1250.5, datetime(2019, 3, 5, 8, 30), timedelta(hours=36)])
    sheet.append(["Quay", "=B2*2", "#DIV/0!", None])
    sheet["B2"].number_format = '"¥"#,##0.00%'
    sheet.merge_cells("D2:D3")
    sheet.auto_filter.ref, sheet.row_dimensions[3].hidden = "A1:D3", True
    sheet.auto_filter.add_filter_column(0, ["Mill"])
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.startswith("docProps")}


class Parser(NamedTuple):
    file: str  # within the folder
    make: Callable[[Random], bytes]
    read: Callable[[Path, Random], object]


def parsers(folder: Path) -> dict[str, Parser]:
    """Each has a folder of its own, with whole copies of any other files that it reads."""

    def text(*samples: str) -> Callable[[Random], bytes]:
        return lambda random: damaged_text(random.choice(samples).encode(), random)

    def document(*samples: object) -> Callable[[Random], bytes]:
        return lambda random: damaged_json(random.choice(samples), random, random.choice((None, 1)))

    def lines(*samples: object) -> Callable[[Random], bytes]:
        return lambda random: b"\n".join(
            damaged_json(line, random) if random.random() < 0.5 else json.dumps(line).encode()
            for line in random.sample(samples, len(samples))
        )

    def stored(path: Path) -> Callable[[Random], bytes]:
        return document(json.loads(path.read_bytes()))

    columns = parquet_file()
    workbook, sheet = workbook_parts(), _filled_study(folder / "key")
    shutil.copytree(folder / "key", folder / "sheet")
    for part in ("selector", "decoder"):
        shutil.copytree(SHIPPED_MODEL, folder / part)
    return {
        "csv": Parser("g.txt", text(*TABLES), _read_graph),
        "json": Parser("g.json", document(*GRAPHS), _read_graph),
        "jsonl": Parser("g.jsonl", lines(RECORD, {"name": "Quay", "fee": 3}), _read_graph),
        "rdf": Parser("g.trig", text(TURTLE, WIKIBASE), _read_graph),
        "json-ld": Parser("g.jsonld", document(JSON_LD), _read_graph),
        "rdf-xml": Parser("g.rdf", text(RDF_XML), _read_graph),
        "graphml": Parser("g.graphml", text(GRAPHML), _read_graph),
        "parquet": Parser("g.parquet", lambda random: damaged_bytes(columns, random), _read_graph),
        "xls": Parser("g.xls", lambda random: damaged_bytes(OLD_WORKBOOK.read_bytes(), random), _read_graph),
        "xlsx": Parser("g.xlsx", lambda random: damaged_zip(workbook, random), _read_graph),
        "ods": Parser("g.ods", lambda random: damaged_zip(ODS, random), _read_graph),
        "request": Parser("request.json", document({"messages": MESSAGES}), _read_request),
        "prompt": Parser("prompt.txt", text(*PROMPTS), _read_prompt),
        "url": Parser(
            "url.txt", text(URL), lambda path, _: read_url(path.read_text("utf-8", "surrogateescape"))
        ),
        "refusal": Parser("error.json", document(ERROR), _read_refusal),
        "dialogues": Parser("d.jsonl", lines({"messages": MESSAGES}), lambda p, _: read_conversations(p)),
        "questions": Parser("q.jsonl", lines(*CASES), lambda path, _: read_cases(path)),
        "records": Parser("r.jsonl", lines(*REPLIES), _read_records),
        "sheet": Parser("rater-1.csv", text(sheet), _read_sheet),
        "key": Parser("key.json", stored(folder / "key/key.json"), lambda p, _: rating_result(p.parent)),
        "set": Parser("changes.txt", text(*CHANGES), _read_changes),
        "selector": Parser(
            "selector.json", stored(SHIPPED_MODEL / "selector.json"), lambda p, _: Selector.load(p.parent)
        ),
        "decoder": Parser(
            "decoder.json", stored(SHIPPED_MODEL / "decoder.json"), lambda p, _: Decoder.load(p.parent)
        ),
    }


def _filled_study(folder: Path) -> str:
    records = folder.with_name("system.jsonl")
    records.write_text("\n".join(map(json.dumps, REPLIES)))
    begin_study([records], folder, raters=2, contexts=2, seed=0)
    for rater in (1, 2):
        path = folder / f"rater-{rater}.csv"
        path.write_bytes(path.read_bytes().replace(b",,,krpds", b",2,%d,krpds" % rater))
    return (folder / "rater-1.csv").read_text("utf-8")


def _read_graph(path: Path, random: Random) -> None:
    odd = [{"layout": "table"}, {"layout": "triples"}, {"entity_column": "id"}, {"encoding": "utf-8"}]
    graph = Graph.load(path, **random.choice([*odd, *[{}] * 6]))
    assert len(graph.entities), "no records"
    assert all(part.strip().encode() for triple in graph for part in triple.bare), "an empty name or value"


def _read_request(path: Path, _: Random) -> None:
    read_turns(_request(path.read_bytes()).get("messages"))


def _read_prompt(path: Path, _: Random) -> None:
    text = path.read_bytes().decode(errors="surrogateescape")
    assert len(own_question(text)) <= len(text), "the question grew"
    chore_reply(text, [text])


def _read_refusal(path: Path, _: Random) -> None:
    reason = Refusal(400, path.read_bytes()).reason("tiny", "", "Mill")
    assert reason.isprintable() and "Mill" not in reason.split(), "the log gets data"


def _read_records(path: Path, _: Random) -> None:
    study = path.with_name("study")
    shutil.rmtree(study, ignore_errors=True)
    begin_study([path], study, raters=1, contexts=1, seed=0)
    try:
        read_sheet(study / "rater-1.csv")
    except KrpdsError as error:
        raise AssertionError("a new sheet is refused") from error


def _read_sheet(path: Path, _: Random) -> None:
    save_score(path, None, 1, "fluency", 0)
    assert read_sheet(path).score(1, "fluency") == 0, "a score is lost"
    rating_result(path.parent)


def _read_changes(path: Path, random: Random) -> None:
    changes = path.read_bytes().decode(errors="surrogateescape").split("\n")
    paper_recipe(random.choice(("paper", "hred")), random.random() < 0.5, changes)


class TooSlow(BaseException):
    """Not an Exception, so that no parser can take it for bad input."""


def outcome(name: str, parser: Parser, folder: Path, seed: int, number: int) -> str:
    """Gives "read", "refused" or a fault's name. The input of a new fault is kept."""
    random = Random(f"{seed}/{name}/{number}")
    path, content = folder / name / parser.file, parser.make(random)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    try:
        parser.read(path, random)
    except KrpdsError:
        return "refused"
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in a Rust library is not an Exception
        frames = traceback.extract_tb(error.__traceback__)
        frame = [frames[-1], *(frame for frame in frames if "krpds" in Path(frame.filename).parts)][-1]
        fault = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
        if not (kept := folder / f"{fault}-{parser.file}").exists():
            kept.write_bytes(content)
            print(f"{name}, input {number}: {repr(error)[:100]}; kept as {kept}", file=sys.stderr)
        return fault
    return "read"


def _too_slow(*_: object) -> NoReturn:
    raise TooSlow


def main() -> int:
    arguments = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    arguments.add_argument("--seconds", type=float, default=180, help="of processor time, in all")
    arguments.add_argument("--seed", type=int, default=0)
    arguments.add_argument("--only", nargs="+", metavar="NAME", help="these parsers alone")
    options = arguments.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="krpds-fuzz-"))
    print(f"Working in {folder}", file=sys.stderr)
    known = parsers(folder)
    if not set(names := options.only or known) <= set(known):
        shutil.rmtree(folder)
        arguments.error(f"the parsers are {', '.join(known)}")
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    signal.signal(signal.SIGPROF, _too_slow)
    faults = 0
    print(f"{'parser':<10}{'inputs':>8}{'read':>8}{'refused':>8}{'faults':>8}")
    for name in names:
        found, end = Counter[str](), time.process_time() + options.seconds / len(names)
        for number in count():
            signal.setitimer(signal.ITIMER_PROF, MAX_SECONDS)
            found[outcome(name, known[name], folder, options.seed, number)] += 1
            signal.setitimer(signal.ITIMER_PROF, 0)
            if time.process_time() > end:
                break
        inputs, read, refused = found.total(), found["read"], found["refused"]
        print(f"{name:<10}{inputs:>8}{read:>8}{refused:>8}{inputs - read - refused:>8}", flush=True)
        faults += inputs - read - refused
    if not faults:
        shutil.rmtree(folder)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
