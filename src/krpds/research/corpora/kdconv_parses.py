"""KdConv's turns as frames. A question is labelled by the triples of its reply, where that is sure."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from krpds.query.frame import Frame, Span, naming
from krpds.research.corpora.dialogue import Dialogue
from krpds.research.corpora.generated.parsed.phrases import phrase
from krpds.research.corpora.kdconv import load_kdconv
from krpds.research.corpora.parses import Parse, Parsed
from krpds.research.corpora.sql.spans import Marker
from krpds.store import Graph, Triple
from krpds.text.keys import key

_CLAUSE = re.compile(r"[^，。！？；,!?]+[，。！？；,!?]*")
_OPEN = re.compile("[哪谁啥几]|什么|怎|咋|多[少久长大高]|告诉我|介绍一?下|说说|查一?下")
_ASKS = re.compile(f"[？?吗]|{_OPEN.pattern}")
_NO_REQUEST = re.compile("你(需要|要不|要吗|喜欢|觉得|还?想)|印象|最喜欢")
_CHECKS = re.compile("是[^，]+[吗吧啊的呗][？?]$")
# "Have you heard of it?", where \0 stands for the name. Whatever the reply says, it asks for an overview.
_KNOWS = re.compile(
    "((知道|了解|听说?过|看过|去过|认识)\0([这那][个部首张位]\\w{1,2})?"
    "|对\0([这那][个部首张位]\\w{1,2})?你?有?(了解|熟悉))[吗么没不嘛]有?$"
)
_MORE_THAN_A_REMARK = re.compile("谢|再见|拜拜|帮|想知道|给我|推荐个|不知道|不清楚|问")
_LONGEST = 60  # characters
_SURE = 0.4  # of the other questions with some phrase of this one, the share that must have its relation


class _Asked(NamedTuple):
    message: str
    subject: str
    span: Span | None
    relation: str  # empty for an overview
    lead: str = ""  # what is stated before the question, or with no question

    @property
    def words(self) -> str:
        start, end = self.span or (0, 0)
        return key(self.message[:start]) + "\0" * bool(self.span) + key(self.message[end:])

    @property
    def phrases(self) -> set[str]:
        words = self.words
        return {words[at : at + size] for size in (2, 3, 4) for at in range(len(words) - size + 1)}


def kdconv_parses(data: Path, domain: str, split: str) -> Iterator[Parsed]:
    """One graph. Both speakers' questions are the user's, and turns with no sure label are left out."""
    corpus = load_kdconv(data, domain, split)
    graph = Graph(Triple(*triple.bare, f"{domain}.json") for triple in corpus.graph)
    talks = [list(_questions(dialogue, graph)) for dialogue in corpus.dialogues]
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for asked in (asked for talk in talks for asked in talk if asked.message):
        for words in asked.phrases:
            labels[words][asked.relation] += 1
    conversations = [list(_parses([one for one in talk if _is_sure(one, labels)], graph)) for talk in talks]
    random = Random(0)
    yield Parsed(
        corpus.name, graph, [_with_a_stranger(talk, graph, random) for talk in conversations if talk]
    )


def _with_a_stranger(talk: list[Parse], graph: Graph, random: Random) -> list[Parse]:
    """KdConv's speakers never ask about what the graph lacks, so a last turn does."""
    asked = [parse.frame for parse in talk if parse.frame.select]
    noun = phrase("strangers", "zh", random)
    if not asked or any(noun in name for name in graph.entities):
        return talk
    frame = random.choice([asked[-1], random.choice(asked)])
    relation = frame.select[0][0]
    endings = [f"的{relation}是什么", f"的{relation}是多少", f"{relation}呢", f"的{relation}你知道吗"]
    endings += ["在哪", "在哪里", "在哪儿", "在什么地方", "怎么走"] * ("址" in relation)
    lead = random.choice(["", "", "", "那", "请问", "对了，"])
    text = lead + noun + random.choice(endings) + random.choice(["？", "？", "", "啊？"])
    unplaced = ((len(lead), len(lead) + len(noun)),)
    return [*talk, Parse(text, Frame("query", frame.kind, frame.select, missing=True, unplaced=unplaced))]


def _questions(dialogue: Dialogue, graph: Graph) -> Iterator[_Asked]:
    """Each remark, and each question that names no record but the one that its reply is about."""
    names = {name for gold in dialogue.gold for head, _, tail in gold for name in (head, tail)}
    names = {name for name in names if len(key(name)) > 1 and name in graph.entities}
    for text, stated, answered in zip(dialogue.texts, dialogue.gold, dialogue.gold[1:], strict=False):
        message, heads = _question(text, bool(stated)), {head for head, _, _ in answered}
        lead = text[: text.rindex(message)] if message else text
        lead = lead if len(text) <= _LONGEST else ""
        named = sorted((lead.rindex(name) + len(name), len(name), name) for name in names if name in lead)
        small_talk = _NO_REQUEST.search(text) or (stated and not _ASKS.search(text))
        if lead and not message and small_talk and not _MORE_THAN_A_REMARK.search(text):
            yield _Asked("", named[-1][2] if named else "", None, "", lead)
        if not message or len(heads) != 1 or not heads <= names:
            continue
        subject, marker = heads.pop(), Marker(message)
        span, rest = marker.text(subject), key(marker.rest())
        shortened = not span and any(subject[at : at + 2] in rest for at in range(len(subject) - 1))
        others = (*names, *(tail for *_, tail in (*stated, *answered)))
        if shortened or re.search(r"\d", rest) or any(key(other) in rest for other in others):
            continue
        asked, relations = _Asked(message, subject, span, "", lead), {relation for _, relation, _ in answered}
        if _KNOWS.search(asked.words) or relations <= graph.passage_relations:
            yield asked
        elif len(relations) == 1 and (_OPEN.search(message) or not _CHECKS.search(message)):
            yield asked._replace(relation=relations.pop())


def _question(text: str, states_facts: bool) -> str:
    """Without its answer to the turn before, if it has one."""
    clauses = _CLAUSE.findall(text)
    if not clauses or not _ASKS.search(clauses[-1]) or _NO_REQUEST.search(clauses[-1]):
        return ""
    first = next(place for place, clause in enumerate(clauses) if _ASKS.search(clause))
    return "".join(clauses[first if states_facts else 0 :]).strip()


def _is_sure(asked: _Asked, labels: dict[str, Counter[str]]) -> bool:
    """A reply often volunteers a fact, so other questions in like words must have got the same relation."""
    if (
        not asked.message
        or _KNOWS.search(asked.words)
        or (len(asked.relation) > 1 and asked.relation in asked.message)
    ):
        return True
    own = rival = 0.0
    for counts in map(labels.__getitem__, asked.phrases):
        others = (count for relation, count in counts.items() if relation != asked.relation)
        own = max(own, (counts[asked.relation] - 1) / (counts.total() + 1))
        rival = max(rival, max(others, default=0) / (counts.total() + 1))
    return own >= max(rival, _SURE)


def _parses(talk: Sequence[_Asked], graph: Graph) -> Iterator[Parse]:
    """A turn that names nothing must be about the last turn's record, or the one record that answered it."""
    subject, answers = "", list[str]()
    for asked in talk:
        record, text = graph.store.labelled(asked.subject), asked.lead + asked.message
        span = Marker(text).text(asked.subject) if record else None
        clauses = (naming([asked.subject], span),)
        if not asked.message:
            subject, answers = (asked.subject, []) if span else (subject, answers)
            yield Parse(
                text, Frame("chat", record.kind, clauses=clauses) if record and span else Frame("chat")
            )
            continue
        if record is None or not (span or asked.subject == subject or [asked.subject] == answers):
            continue
        subject, answers = asked.subject, []
        if not asked.relation:
            yield Parse(text, Frame("describe", record.kind, clauses=clauses))
            continue
        (hop,) = graph.store.schema.follow(record.kind, (asked.relation,))
        marker = Marker(text)
        marker.taken += [(0, len(asked.lead)), *([span] if span else [])]
        answers = [cell.text for cell in graph.store.cells(record.id, hop.relation)]
        yield Parse(
            text, Frame("query", record.kind, ((hop.step,),), clauses, cues=marker.cues([hop.relation]))
        )
