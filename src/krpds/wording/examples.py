"""Questions that a graph can answer, to show a new user what to ask."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from krpds.plan import Language
from krpds.store import Graph
from krpds.store.inference.headings import is_alias_relation
from krpds.text.keys import has_han, key
from krpds.wording.chinese import grammar as grammar_chinese
from krpds.wording.chinese import sentences as chinese
from krpds.wording.english import grammar as grammar_english
from krpds.wording.english import sentences as english
from krpds.wording.english import words as lexicon
from krpds.wording.english.frames import Flag, Noun, Plain, Verb
from krpds.wording.phrases import Piece, Stored, assemble
from krpds.wording.shapes import TIMED, shared_shape

_ENTITIES_SEEN = 5000  # with the two limits below, bounds the work whatever the graph's size
_ENTITIES_TRIED = 30
_RELATIONS_TRIED = 20
_LONGEST_NAME = 40
_DULL = frozenset(("id", "uuid", "key", "name", "label", "title", "type", "编号", "序号", "名称"))
_STILTED = re.compile(r"^What .* (?:as|at|by|from|in|of|on|to|until|before|with)\?$|[(（]")


class _Example(NamedTuple):
    question: str
    entity: str
    relation: str
    flaws: int


def example_questions(graph: Graph, language: Language, count: int = 3) -> list[str]:
    """Up to `count` questions, on different relations and entities as far as the graph allows."""
    left = list(_examples(graph, language))
    chosen: list[_Example] = []

    def cost(example: _Example) -> int:
        return example.flaws + sum(
            4 * (example.relation == other.relation)
            + 2 * (example.entity == other.entity)
            + (example.question[:4] == other.question[:4])
            for other in chosen
        )

    while left and len(chosen) < count:
        chosen.append(min(left, key=cost))
        left = [example for example in left if example.question != chosen[-1].question]
    return [example.question for example in chosen]


def _examples(graph: Graph, language: Language) -> Iterator[_Example]:
    def foreign(text: str) -> bool:
        return has_han(text) != (language == "zh")

    def awkward(name: str) -> bool:
        return len(name) > _LONGEST_NAME or not any(map(str.isalpha, name))

    seen = islice(graph.indexed.entities, _ENTITIES_SEEN)
    best = sorted(seen, key=lambda name: (awkward(name), foreign(name), -len(graph.indexed.outgoing(name))))
    ask = _chinese if language == "zh" else _english
    for name in best[:_ENTITIES_TRIED]:
        for relation, triples in islice(graph.outgoing(name).items(), _RELATIONS_TRIED):
            values = [triple.tail for triple in triples[:2]]
            question = assemble(ask(name, relation, values)).text
            dull = key(relation) in _DULL or is_alias_relation(relation) or name in values
            unclear = "“" in question or shared_shape(values) in ("blank", "sentence")
            flaws = 3 * (dull + unclear + foreign(relation) + awkward(name))
            yield _Example(question, name, relation, flaws + bool(_STILTED.search(question)))


def _english(name: str, relation: str, values: Sequence[str]) -> list[Piece]:
    frame = grammar_english.frame_of(relation, values)
    word = "Who" if english.gives_person(frame) else "What"
    if isinstance(frame, Noun):
        noun, verb = english.agreement(frame, values)
        return [f"{word} {'are' if verb == 'are' else 'is'} ", *english.owned(frame, noun, Stored(name)), "?"]
    if isinstance(frame, Flag):
        if frame.subject:
            return [f"{frame.verb.capitalize()} {frame.subject} {frame.rest} for {name}?"]
        clause = _inverted(name, frame, frame.rest)
        return [f"{clause[:1].upper()}{clause[1:]}?"]
    plain = f"What is “{grammar_english.label_of(relation)}” for {name}?"
    if isinstance(frame, Plain):
        return [plain]
    if frame.counts:
        return [f"How many {frame.unit} does {name} have?"]
    return [_open_question(name, frame, word, values) or plain]


def _open_question(name: str, frame: Verb, word: str, values: Sequence[str]) -> str | None:
    *rest, last = frame.rest.split() or [""]
    shape, asked = shared_shape(values), frame.rest
    if last in ("in", "on", "at") and shape in TIMED:
        word, asked = "When", " ".join(rest)
    elif shape == "phrase" and (last == "open" or lexicon.base_form(frame.verb) in lexicon.TIMED_VERBS):
        word = "When"
    elif shape == "phrase" or (last and last not in lexicon.PREPOSITIONS):
        return None
    elif last == "at" or (last == "in" and ({*rest} & lexicon.PLACED or frame.verb in ("lives", "grows"))):
        word, asked = "Where", " ".join(rest)
    elif frame.verb in ("costs", "weighs"):
        word = "How much"
    elif shape == "number" and not last:
        word = "How many"
    clause = _inverted(name, frame, asked)
    return f"{word} {clause}?" if clause else None


def _inverted(name: str, frame: Verb | Flag, rest: str) -> str:
    """The clause in the order of a question; empty for a past tense whose plain form is not known."""
    if english.is_auxiliary(frame):
        return f"{frame.verb} {name} {rest}".rstrip()
    if frame.verb.endswith("s"):
        return f"does {name} {lexicon.base_form(frame.verb)} {rest}".rstrip()
    present = lexicon.present_of(frame.verb)
    return f"did {name} {present} {rest}".rstrip() if present else ""


def _chinese(name: str, relation: str, values: Sequence[str]) -> list[Piece]:
    frame, shape = grammar_chinese.frame_of(relation, values), shared_shape(values)
    words = frame.words
    if frame.kind in ("flag", "label"):
        words = grammar_chinese.asked(relation, values[0])
        return chinese.spaced([Stored(name), words, "？"])
    if words.endswith(("时长", "有效期", "保质期", "周期")):
        what = "多久"
    elif words.endswith("日期") or shape in ("date", "period", "time"):
        what = "什么时候"
    elif shape in ("number", "year") or words.endswith(("电话", "价", "价格", "费", "票", "费用")):
        what = "哪一年" if shape == "year" and (frame.kind == "verb" or "年" in words) else "多少"
    elif frame.kind == "verb":
        what = "哪里" if re.search(r"[位生产业职读布落]于$|[来产源]自$|[在往]$", words) else "什么"
    elif words.endswith(("地址", "地点", "位置", "地")):
        what = "哪里"
    else:
        what = "谁" if words.endswith(("人", "者", "师", "导演", "主任", "经理", "教练", "主演")) else "什么"
    if frame.kind == "verb":
        return chinese.spaced([Stored(name), words, what, "？"])
    return chinese.spaced([Stored(name), "的", words, "有哪些" if values[1:] else f"是{what}", "？"])
