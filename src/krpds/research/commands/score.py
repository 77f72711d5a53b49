"""`krpds score`: BLEU and Distinct for anyone's replies."""

import unicodedata
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from krpds.cli.terminal import json_line
from krpds.errors import KrpdsError
from krpds.research.evaluation.tokens import Tokens


def score(
    references: Annotated[Path, typer.Option(metavar="FILE", help="What people said, one text a line.")],
    replies: Annotated[Path, typer.Option(metavar="FILE", help="What the system said, line for line.")],
    tokens: Annotated[Tokens, typer.Option(help="What to count. Use word for English.")] = Tokens.CHAR,
    published_distinct: Annotated[
        bool,
        typer.Option("--published-distinct", help="Drop each reply's last n-gram, as published figures do."),
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Write one JSON object.")] = False,
) -> None:
    """Score replies against references: corpus BLEU-1..4 and Distinct-1..4, in percent."""
    wanted, said = _paired(references, replies)

    from krpds.research.commands.tables import text_lines
    from krpds.research.evaluation.metrics import score_texts

    scores = score_texts(wanted, said, tokens, published_distinct)
    print(json_line(asdict(scores)) if as_json else "\n".join(text_lines(scores)))


def _paired(references: Path, replies: Path) -> tuple[list[str], list[str]]:
    """Both files' texts, in NFC. Blank lines at the end are dropped, but for those that are empty replies."""
    from krpds.research.corpora.lines import read_lines

    wanted, said = (
        [unicodedata.normalize("NFC", line) for line in read_lines(path)] for path in (references, replies)
    )
    if len(wanted) != len(said) and _filled(wanted) not in (len(said), _filled(said)):
        raise KrpdsError(f"{references} has {_count(wanted)}, but {replies} has {_count(said)}")
    if not _filled(wanted):
        raise KrpdsError(f"{references}: holds only blank lines")
    count = max(_filled(wanted), _filled(said))
    return wanted[:count], said[:count]


def _filled(lines: list[str]) -> int:
    """The number of the last line that is not blank."""
    return max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)


def _count(lines: list[str]) -> str:
    from krpds.readers.reading import counted

    blank = len(lines) - _filled(lines)
    return counted(len(lines), "line") + (f" (the last {blank:,} blank)" if blank else "")
