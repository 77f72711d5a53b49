"""Table 3 as Markdown, beside the published rows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from krpds.research.corpora.dialogue import Corpus
from krpds.research.evaluation.table3_leads import Lead
from krpds.research.paper.settings import ADDITIONS, PRESETS


class Published(NamedTuple):
    perplexity: float
    bleu: tuple[float, ...]
    distinct: tuple[float, ...]


# From Table 3 of the KRP-DS paper.
PUBLISHED = {
    "hred": Published(10.90, (30.92, 20.97, 15.61, 12.30), (4.15, 12.01, 20.52, 28.74)),
    "bart": Published(1.83, (34.77, 29.11, 25.69, 23.33), (2.70, 13.39, 21.92, 29.53)),
    "hred-know": Published(11.15, (36.87, 26.68, 21.31, 17.96), (3.98, 13.31, 24.06, 34.35)),
    "bart-know": Published(1.67, (36.19, 29.83, 26.04, 23.41), (2.59, 13.31, 22.01, 29.69)),
    "paper": Published(2.08, (45.00, 38.52, 34.69, 32.09), (2.71, 15.82, 26.59, 35.31)),
}
ALONE = ("paper", "residual", "flow", "words")  # copying leaves the knowledge module as it is
_NAMES = {
    **PRESETS,
    **{name: f"KRP-DS to `{name}`" for name in ADDITIONS},
    "lookup": "Last-entity lookup",
    "default": "`default`, verifier on",
}
_TEXT_COLUMNS = [f"{name}-{order}" for name in ("BLEU", "Distinct") for order in range(1, 5)]
_SHARES = {"hit_at_1": "Hit@1", "path_accuracy": "Path accuracy", "wrong_values": "Wrong values"}
_NOTES = """\
{corpus}, {turns:,} turns, with the verifier off unless a row says otherwise. A model's two rows have the same
weights. BLEU and Distinct count the wordpieces of bert-base-chinese, and Distinct drops each reply's last
n-gram, as the published BART rows probably do; the published HRED rows count jieba words. Our perplexity is
per token of the model (a character, if it is from scratch) and leaves out padding, so it cannot be compared
with the published one."""
Row = Mapping[str, Any]


def markdown_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows))


def table3_markdown(
    corpus: Corpus, rows: Sequence[Row], leads: Mapping[str, Lead], alone: Mapping[str, Row]
) -> str:
    """`alone` has the Hit@1 of the knowledge modules that were trained by themselves."""
    turns = sum(len(dialogue.texts[1:]) for dialogue in corpus.dialogues)
    published = (
        [_NAMES[system], "as published", *_numbers(row.perplexity, *row.bleu, *row.distinct)]
        for system, row in PUBLISHED.items()
    )
    ours = ([*_title(row), *_numbers(row["perplexity"]), *_text(row["as_published"])] for row in rows)
    further = ["BLEU-4", "95% interval", "Distinct-4", *_SHARES.values()]
    parts = [
        "# Table 3",
        _NOTES.format(corpus=corpus.name, turns=turns),
        markdown_table(["System", "Protocol", "PPL", *_TEXT_COLUMNS], [*published, *ours]),
        "The same replies over characters, with every n-gram counted, and what they state, in percent:",
        markdown_table(["System", "Protocol", "Training", *further], map(_details, rows)),
    ]
    gold = {row["system"]: row for row in rows if row["protocol"] == "gold"}
    if leads:
        headings = ["System", "BLEU-4", "Turns with a passage", "Other turns", "KRP-DS's lead"]
        parts += [
            "BLEU-4 over wordpieces under `gold`, with 95% intervals by dialogue, paired for a lead:",
            markdown_table(headings, (_lead_cells(gold[system], lead) for system, lead in leads.items())),
        ]
    if alone or gold.keys() & ADDITIONS:
        headings = ["Setting", "Adds", "Hit@1, the module alone", "Hit@1, the whole model", "BLEU-4"]
        steps = {"paper": "", **ADDITIONS}.items()
        parts += [
            "From `paper` to `default`, under `gold`. Each row adds to the last; an empty cell was not run:",
            markdown_table(
                headings, ([f"`{n}`", adds, *_step_cells(alone.get(n), gold.get(n))] for n, adds in steps)
            ),
        ]
    return "\n\n".join(parts) + "\n"


def _lead_cells(row: Row, lead: Lead) -> list[str]:
    parts = _numbers(lead.with_passage, lead.without_passage, decimals=1)
    return [_title(row)[0], _bleu_4(row), *parts, _within(lead.lead, lead.interval)]


def _step_cells(alone: Row | None, row: Row | None) -> list[str]:
    hits = (alone, row["scores"]["hit_at_1"] if row else None)
    return [
        *(_within(hit["percent"], hit["interval"]) if hit else "" for hit in hits),
        _bleu_4(row) if row else "",
    ]


def _bleu_4(row: Row) -> str:
    return _within(row["as_published"]["bleu"][3], row["as_published"]["bleu_4_interval"])


def _within(value: float | None, interval: Sequence[float] | None) -> str:
    bounds = f" ({' to '.join(_numbers(*interval, decimals=1))})" if interval else ""
    return _numbers(value, decimals=1)[0] + bounds


def _title(row: Row) -> list[str]:
    reduced = row["training"] and row["training"]["reduced"]
    return [_NAMES[row["system"]] + (", reduced" if reduced else ""), row["protocol"]]


def _details(row: Row) -> list[str]:
    text, training, spent = row["scores"]["text"], row["training"], ""
    if training:
        budget = f"{training['minutes']:g} min, " if training["minutes"] else ""
        spent = f"{budget}{training['steps']:,} steps, {training['epochs']:.1f} epochs"
    interval = " to ".join(_numbers(*text["bleu_4_interval"] or ()))
    shares = _numbers(*(row["scores"][name]["percent"] for name in _SHARES), decimals=1)
    return [
        *_title(row),
        spent,
        *_numbers(text["bleu"][3]),
        interval,
        *_numbers(text["distinct"][3]),
        *shares,
    ]


def _text(scores: Row) -> list[str]:
    return _numbers(*scores["bleu"], *scores["distinct"])


def _numbers(*numbers: float | None, decimals: int = 2) -> list[str]:
    return ["" if number is None else f"{number:.{decimals}f}" for number in numbers]
