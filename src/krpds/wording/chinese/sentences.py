"""Facts as Chinese sentences."""

import re
from collections.abc import Sequence
from itertools import pairwise

from krpds.text.keys import HAN, has_han
from krpds.wording.chinese.grammar import Frame, frame_of
from krpds.wording.english.words import word_set
from krpds.wording.phrases import Outline, Piece, Statement, Stored, closed, joined, names, text_of, unstopped
from krpds.wording.shapes import shared_shape

_ABOUT = word_set("简介 介绍 描述 概述 概况 说明 详情 摘要 信息 备注 正文 内容")
_NEEDS_NO_COPULA = re.compile(r"(?:免费|不限|无需|暂无|不详|未知|待定)$|(?:大?约|不超过|不少于|不低于)\s*\d")
_CLAUSES = re.compile(r"[，；;：]|, ")
_LATIN = re.compile(r"[A-Za-z]")
_JOINT = re.compile(rf"[{HAN}][A-Za-z0-9]|[A-Za-z0-9.+#)%][{HAN}]")


def answer(outline: Outline) -> list[Piece]:
    sentences: list[list[Piece]] = []
    before: Statement | None = None  # of a short clause that the next may join
    clauses, kind = 0, ""
    for statement in outline.statements:
        frame = frame_of(statement.relation, statement.values, statement.truth)
        if statement.passage or (not statement.inverse and shared_shape(statement.values) == "sentence"):
            sentences += _passage(statement, frame)
            before = None
            continue
        clause = _inverse(statement, frame) if statement.inverse else _forward(statement, frame)
        # After "X的作者是Y", a bare verb would be read as said of Y.
        same = before is not None and before.origin == statement.origin and not before.inverse
        same = (
            same and not statement.inverse and (frame.kind in ("noun", "quoted") or kind in ("verb", "flag"))
        )
        if before and clauses < 3 and (same or before.leads_to(statement)):
            if same:
                clause = _without_name(clause)
            sentences[-1] += ["，", *clause]
            clauses += 1
        else:
            sentences.append(clause)
            clauses = 1
        short = statement.single and not re.search(r"[，；;。！？!?.]$|[，；]", statement.targets[0].text)
        before, kind = statement if short and frame.kind != "label" else None, frame.kind
    if outline.more:
        sentences.append([f"另有{outline.more}个未列出"])
    return spaced([piece for sentence in sentences for piece in closed(sentence, "。")])


def _without_name(clause: list[Piece]) -> list[Piece]:
    _, first, *rest = clause
    return [first.removeprefix("的") if isinstance(first, str) else first, *rest]


def spaced(pieces: Sequence[Piece]) -> list[Piece]:
    """Set text in the Latin script apart from the characters beside it. Bare numbers need no space."""
    kept = [piece for piece in pieces if text_of(piece)]
    result = kept[:1]
    for left, right in pairwise(kept):
        before, after = text_of(left), text_of(right)
        latin = any(_LATIN.search(text) and not has_han(text) for text in (before, after))
        run_on = before[-1] in ".!?" and after[0].isalnum()
        if run_on or (latin and _JOINT.fullmatch(before[-1] + after[0])):
            result.append(" ")
        result.append(right)
    return result


def listed(items: Sequence[Stored], more: int = 0, unit: str = "") -> list[Piece]:
    if len(items) == 1 and not more:
        return [items[0], unit]
    separator = "；" if any(re.search("[、，]", item.text) for item in items) else "、"
    return [
        *joined(([unstopped(item), unit] for item in items), separator),
        f"等，另有{more}个" if more else "",
    ]


def _forward(statement: Statement, frame: Frame) -> list[Piece]:
    name, value = Stored(statement.origin), statement.targets[0]
    values = listed(statement.targets, statement.more, frame.unit)
    if frame.kind == "flag":
        return [name, *_flagged(frame, value)]
    if statement.truth is not None and value.text.isdigit():
        values = ["是（" if statement.truth else "否（", value, "）"]
        return [name, "" if frame.kind == "label" else "的", frame.words, "：", *values]
    if frame.kind == "label":
        return [name, frame.words, "：", *values]
    if frame.kind == "verb":
        repeated = statement.single and value.text.startswith(frame.words)
        return [name, "" if repeated else frame.words, *values]
    if shared_shape(statement.values) in ("yes", "no"):
        return [name, "的", frame.words, "：", value]
    alone = statement.single and not statement.partial
    copula = "是" if alone else "有"
    if alone and frame.kind == "noun" and _NEEDS_NO_COPULA.match(value.text):
        copula = ""
    elif alone and _CLAUSES.search(value.text):
        copula = "是："
    return [name, "的", frame.words, copula, *values]


def _flagged(frame: Frame, value: Stored) -> list[Piece]:
    """A value such as 有 can be the verb itself; any other follows in brackets."""
    if frame.words.startswith(value.text):
        return [value, frame.words.removeprefix(value.text)]
    return [frame.words, "（", value, "）"]


def _inverse(statement: Statement, frame: Frame) -> list[Piece]:
    value = Stored(statement.origin)
    heads = listed(statement.targets, statement.more)
    if frame.kind != "flag" and shared_shape([value.text]) in ("sentence", "yes", "no"):
        return [frame.words, "为“", unstopped(value), "”的是" if statement.single else "”的有", *heads]
    if frame.kind == "label":
        return [
            f"“{frame.words.removeprefix('的')}”为",
            unstopped(value),
            frame.unit,
            "的是" if statement.single else "的有",
            *heads,
        ]
    if frame.kind in ("verb", "flag"):
        stated: list[Piece] = [frame.words, unstopped(value), frame.unit]
        said = _flagged(frame, value) if frame.kind == "flag" else stated
        if statement.single:
            return [*heads, *said]
        return [
            said[0].removeprefix("的") if isinstance(said[0], str) else said[0],
            *said[1:],
            "的有",
            *heads,
        ]
    copula = "包括" if statement.partial else "是"
    if not statement.single:
        return [frame.words, copula, unstopped(value), frame.unit, "的有", *heads]
    if frame.unit or frame.kind == "quoted" or _CLAUSES.search(value.text) or ":" in value.text:
        return [*heads, "的", frame.words, copula, value, frame.unit]
    return [unstopped(value), "是", *heads, "的", frame.words, "之一" if statement.partial else ""]


def _passage(statement: Statement, frame: Frame) -> list[list[Piece]]:
    """Sentences from the graph stand as they are, after a few words that say what they are about."""
    sentences: list[list[Piece]] = [[target] for target in statement.targets]
    if statement.more:
        sentences.append([f"另有{statement.more}条"])
    about = frame.words in _ABOUT or frame.words[-2:] in _ABOUT - {"说明"}
    if (about or statement.passage) and names(statement.targets[0].text, statement.origin):
        return sentences
    opening: list[Piece] = ["关于", Stored(statement.origin)]
    if frame.kind == "noun" and not about:
        opening += ["的", frame.words]
    elif frame.kind == "label":
        opening.append(frame.words)
    elif frame.kind == "quoted" and (has_han(frame.words) or not statement.passage):
        opening += ["的", frame.words]
    return [[*opening, "：", *sentences[0]], *sentences[1:]]
