"""`krpds eval --report`: scores, training curves and every turn, as one page that loads and runs nothing."""

import base64
import hashlib
import html
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import get_args

from krpds.cli.terminal import printable
from krpds.model import SHIPPED_MODEL
from krpds.research.commands.curves import Curve, read_curves, svg
from krpds.research.corpora.dialogue import Bare
from krpds.research.evaluation.causes import Cause, cause_of
from krpds.research.evaluation.running import Message, Record, Sink
from krpds.storage import write_atomically

_MEANINGS: dict[Cause | None, str] = {
    "wrong entity": "The reply states facts of another entity than the gold one.",
    "wrong relation": "The entity is right, but the reply states something else about it.",
    "wrong value": "Another value of the right entity and relation, or a number that no fact at hand holds.",
    "missed knowledge": "The reply leaves out gold knowledge, and puts nothing in its place.",
    "other": "The turn has no gold fact, and the benchmark marks the reply wrong.",
    None: "The reply states gold knowledge, or the turn has none.",
}
_SHOWN_MESSAGES = 2
_SHOWN_CHARACTERS = 80  # of a value in a triple, since a passage is one
_STYLE = """
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: auto; padding: 1rem;
  overflow-wrap: anywhere; }
pre { overflow-x: auto; font-size: .85rem; }
summary { cursor: pointer; padding: .4rem 0; }
article { border-top: 1px solid #8886; padding: .5rem 0; }
h3, dt { font-size: .85rem; font-weight: normal; opacity: .75; margin: 0; }
dl { display: grid; grid-template-columns: 5rem 1fr; gap: .2rem .5rem; align-items: baseline; margin: 0; }
dd, figure { margin: 0; }
svg { width: 100%; max-width: 28rem; fill: none; }
svg text { fill: currentColor; font-size: 12px; text-anchor: end; }
.axis { stroke: #888; }
.train { stroke: #2f7ed8; color: #2f7ed8; stroke-width: 1.5; }
.dev { stroke: #c8600a; color: #c8600a; stroke-width: 1.5; }
"""
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
_POLICY = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'"


class Report:
    """Gathers a run's records and passes them on. Curves are read first, so that a fault is told at once."""

    def __init__(self, path: Path, model: Path | None, sink: Sink | None = None) -> None:
        self._path, self._sink = path, sink
        self._curves = read_curves(model or SHIPPED_MODEL)
        self._records: list[Record] = []

    def add(self, record: Record) -> None:
        self._records.append(record)
        if self._sink:
            self._sink(record)

    def write(self, title: str, scores: Iterable[str]) -> None:
        write_atomically(self._path, report_page(title, scores, self._curves, self._records).encode())


def report_page(title: str, scores: Iterable[str], curves: Sequence[Curve], records: Iterable[Record]) -> str:
    """`scores` are the lines that the command prints, their signature among them."""
    table = "\n".join(map(_text, scores))
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title)}</title><style>{_STYLE}</style></head><body><h1>{_text(title)}</h1>",
        f'<h2>Scores</h2><pre tabindex="0">{table}</pre><h2>Training</h2>',
        *([_figure(c) for c in curves if c.train or c.dev] or ["<p>The model has no training curves.</p>"]),
        *_turns(records),
        "</body></html>\n",
    ]
    return "\n".join(parts)


def _text(text: str) -> str:
    return html.escape(printable(text))


def _figure(curve: Curve) -> str:
    lines = [name for name, points in (("train", curve.train), ("dev", curve.dev)) if points]
    legend = " and ".join(f'<b class="{name}">{name}</b>' for name in lines)
    return f"<figure><figcaption>{_text(curve.label)}: {legend} loss</figcaption>{svg(curve)}</figure>"


def _turns(records: Iterable[Record]) -> Iterator[str]:
    groups: dict[Cause | None, list[Record]] = {cause: [] for cause in (*get_args(Cause), None)}
    for record in records:
        groups[cause_of(record)].append(record)
    total = sum(map(len, groups.values()))
    yield f"<h2>Turns, by cause of error</h2><p>Errors: {total - len(groups[None]):,} of {total:,} turns.</p>"
    for cause, group in groups.items():
        if group or cause != "other":
            name = (cause or "no error").capitalize()
            yield f"<details><summary><b>{name}: {len(group):,}</b></summary><p>{_MEANINGS[cause]}</p>"
            yield from map(_turn, group)
            yield "</details>"


def _turn(record: Record) -> str:
    reply = record.reply
    rows = [
        ("Reply", reply.text),
        *(("Path", " → ".join(map(_triple, fact.path))) for fact in reply.facts),
        ("Reference", record.reference),
        *(("Gold", _triple(triple)) for triple in record.gold),
        *(("Repair", f"{repair.before} ({repair.reason})") for repair in reply.repairs),
        *(("Fault", fault) for fault in record.faults),
    ]
    earlier, last = record.context[:-_SHOWN_MESSAGES], record.context[-_SHOWN_MESSAGES:]
    folded = f"<details><summary>Earlier turns</summary>{_list(_said(earlier))}</details>" if earlier else ""
    heading = " · ".join(filter(None, [record.place, record.category, reply.kind]))
    return f"<article><h3>{_text(heading)}</h3>{folded}{_list([*_said(last), *rows])}</article>"


def _said(messages: Sequence[Message]) -> list[tuple[str, str]]:
    return [(message["role"].capitalize(), message["content"]) for message in messages]


def _list(rows: Iterable[tuple[str, str]]) -> str:
    return f"<dl>{''.join(f'<dt>{_text(name)}</dt><dd>{_text(text)}</dd>' for name, text in rows)}</dl>"


def _triple(triple: Bare) -> str:
    head, relation, tail = triple
    return f"({head}, {relation}, {tail[:_SHOWN_CHARACTERS]}{'…' * (len(tail) > _SHOWN_CHARACTERS)})"
