"""Turn people's replies into targets that assert nothing but the facts that they point at."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from krpds.reply import Style
from krpds.research.corpora.dialogue import Corpus, Dialogue
from krpds.research.training.alignment import PLACEHOLDER, Aligned, align
from krpds.store import Triple
from krpds.wording.decoder.spans import bare_name
from krpds.wording.decoder.vocabulary import HEAD, RELATION, is_speakable

_CLAUSE = re.compile("([^，。！？；]+)([，。！？；]?)")
_POINTER = re.compile("[\ue000-\ue1ff]")
_AMOUNT = re.compile("一个?多?(?:小时|钟头|年|月|元)|一整?天")
_CLAIM = re.compile(
    "位于|坐落|建于|始建|建成|成立|出生于|毕业于|获得了|被誉为|被称为|唯一|之一|最[大早高老古长]|第一[个座家部张]"
)
_HEDGE = re.compile(
    "我(?:还|只|就|也)?(?:记得|知道|听说|了解|觉得|看|想)(?:的是|的)?|据我所知|据说|听说|记得|好像|貌似|应该|当然|"
    "^(?:嗯+|哦+|那么?|对了|不过|但是|而且|另外|其实|就|也就|也|还(?=[是有]))|才|只(?=[要需有])|(?<=要)只"
)
_PARTICLE = re.compile("(?:就(?:够|行|可以|差不多)了?|就好|而已)?[吧呢啊呀哦啦哈嘛哟呦噢喔嘞呗哒~]*$")
_PERSONAL = re.compile(
    "[我你您咱吗么呢吧啊呀哦嗯哈很挺太好不没也还就但真确像算然看听另]|知道|清楚|了解|喜欢|推荐|值得|厉害|肯定|"
    "非常|比较|尤其|优秀|经典|著名|可(?!以)|[是对]的"
)
_PRONOUN = re.compile(
    "(?<!其)(?:[这那该此本](?:[个部张首座家位](?:景点|地方|电影|影片|片子|专辑|歌曲|歌|人)|[里儿]|景点|片|处|地(?![址方]))"
    "|[它他她](?!们))"
)
_NAME_LENGTHS = range(2, 13)
_NAME_SHARE = 0.15  # a string labelled in fewer of the dialogues that hold it is an ordinary word
_MIN_DIALOGUES = 3  # wording found in fewer dialogues is about one entity
_PASSAGE_GRAM = 4


class Target(NamedTuple):
    corpus: int
    dialogue: Dialogue
    turn: int
    style: Style
    reply: Aligned


@dataclass(frozen=True)
class _Judge:
    """Tells the glue of one dialogue from what only its graph could back."""

    common: frozenset[str]  # pairs and triples of characters that many dialogues use outside their quotes
    names: frozenset[str]
    values: frozenset[str]
    passages: str

    def is_glue(self, clause: str, is_question: bool) -> bool:
        pieces = _POINTER.split(clause)
        words = " ".join(pieces)
        if not all(map(is_speakable, "".join(pieces))) or any(name in words for name in self.names):
            return False
        if not all(gram in self.common for piece in pieces for gram in _grams(piece, 2)):
            return False
        if is_question:
            return True
        if _AMOUNT.search(words) or any(value in words for value in self.values):
            return False
        if PLACEHOLDER.search(clause):
            return not any(gram in self.passages for gram in _grams(words, _PASSAGE_GRAM + 1))
        unusual = sum(gram not in self.common for piece in pieces for gram in _grams(piece, 3))
        copied = any(gram in self.passages for gram in _grams(words, _PASSAGE_GRAM))
        return unusual <= 1 and not copied and not _CLAIM.search(words)


def make_targets(corpora: Sequence[Corpus]) -> list[Target]:
    """A companion's target for each usable turn, and an assistant's too where it answers a question."""
    aligned = [[_align_dialogue(corpus, dialogue) for dialogue in corpus.dialogues] for corpus in corpora]
    counts: Counter[str] = Counter()
    for replies in (replies for corpus in aligned for replies in corpus):
        counts.update({gram for reply in replies for size in (2, 3) for gram in _grams(reply.text, size)})
    common = frozenset(gram for gram, count in counts.items() if count >= _MIN_DIALOGUES)
    targets = []
    for number, corpus in enumerate(corpora):
        for dialogue, replies, judge in zip(
            corpus.dialogues, aligned[number], _judges(corpus, common), strict=True
        ):
            for turn, reply in enumerate(replies[1:], 1):
                kept = _clean(reply, judge)
                if not kept or bool(dialogue.gold[turn]) != bool(PLACEHOLDER.search(kept)):
                    continue
                targets.append(Target(number, dialogue, turn, "companion", reply._replace(text=kept)))
                if re.search("[?？]", dialogue.texts[turn - 1]) and (answer := as_answer(kept, reply)):
                    targets.append(Target(number, dialogue, turn, "assistant", reply._replace(text=answer)))
    return targets


def _grams(text: str, size: int) -> Iterator[str]:
    return (text[at : at + size] for at in range(len(text) - size + 1))


def _align_dialogue(corpus: Corpus, dialogue: Dialogue) -> list[Aligned]:
    return [
        align(text, [Triple(*bare) for bare in gold], corpus.graph.passage_relations)
        for text, gold in zip(dialogue.texts, dialogue.gold, strict=True)
    ]


def _judges(corpus: Corpus, common: frozenset[str]) -> Iterator[_Judge]:
    graph = corpus.graph
    entities = {bare_name(name) for name in graph.entities}
    known = entities | {value.rstrip("。") for value in graph.values}
    held, seen, labelled = [], Counter[str](), Counter[str]()
    for dialogue in corpus.dialogues:
        text = "\n".join(dialogue.texts)
        held.append(known.intersection(gram for size in _NAME_LENGTHS for gram in _grams(text, size)))
        ends = {end for gold in dialogue.gold for h, _, t in gold for end in (bare_name(h), t.rstrip("。"))}
        seen.update(held[-1])
        labelled.update(held[-1] & ends)
    for dialogue, strings in zip(corpus.dialogues, held, strict=True):
        strings = {s for s in strings if len(s) > 3 or labelled[s] >= _NAME_SHARE * seen[s]}
        heads = {head for gold in dialogue.gold for head, _, _ in gold} | (strings & entities)
        passages = [
            t.tail for h in heads for r in graph.passage_relations for t in graph.outgoing(h).get(r, ())
        ]
        yield _Judge(
            common, frozenset(strings & entities), frozenset(strings - entities), "\n".join(passages)
        )


def _clean(reply: Aligned, judge: _Judge) -> str:
    """The reply without its unbacked clauses; empty if what is left would not be a whole reply."""
    kept, dropped = [], 0
    for clause, mark in _CLAUSE.findall(reply.text):
        spans = [p for p in PLACEHOLDER.findall(clause) if reply.quotes[p].span]
        if judge.is_glue(clause, mark == "？" and not PLACEHOLDER.search(clause)):
            kept.append(clause + (mark or "。"))
        elif spans:
            kept.append("，".join(spans) + ("。" if mark in "？" else mark))
        elif mark == "？":
            return ""
        else:
            dropped += len(clause)
    text = re.sub("[，；]$", "。", "".join(kept))
    return text if PLACEHOLDER.search(text) or dropped <= len(text) else ""


def as_answer(text: str, reply: Aligned) -> str:
    """Only the clauses that state facts, without hedges, and with the entity named; empty if that fails."""
    stating = [(clause, mark) for clause, mark in _CLAUSE.findall(text) if PLACEHOLDER.search(clause)]
    if not stating or any(mark == "？" for _, mark in stating):
        return ""
    answer = "，".join(_PARTICLE.sub("", _HEDGE.sub("", clause), count=1) for clause, _ in stating) + "。"
    opening = PLACEHOLDER.split(answer)[0]
    if HEAD not in answer:
        named = _PRONOUN.sub(HEAD, opening, count=1)
        if named.startswith(RELATION):
            named = f"{HEAD}的{named}"
        answer = named + answer[len(opening) :]
    quote = reply.quotes[PLACEHOLDER.findall(answer)[0]]
    is_bare = len(answer) == 2 and not quote.span and sum(map(is_speakable, quote.triple.tail)) < 4
    return "" if is_bare or _PERSONAL.search(answer) or _PRONOUN.search(answer) else answer
