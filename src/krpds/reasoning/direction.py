"""Which way a question runs along a relation that leads from like to like, such as "manager".

For other relations the named entity's kind settles it, and that is what the selector goes by. Here only the
grammar can: "Who manages X?" and "Who does X manage?" differ in nothing else.
"""

import re
from itertools import islice
from typing import NamedTuple

from krpds.linking.context import LinkedTurn
from krpds.reasoning.history import MAX_STARTS, History
from krpds.reasoning.question import CLAUSE_END, is_masked, mask
from krpds.store import Graph
from krpds.text.keys import has_han, relation_words
from krpds.text.tokens import stem

Hop = tuple[str, str, bool]  # from an entity, along a relation, and whether inverse
_SAMPLE = 200
_REACH = 120  # characters
_MUTUAL = re.compile(
    r"near|next to|adjacent|neighbo|border|spouse|married|sibling|partner|friend|colleague|similar|"
    r"relat|twin|connect|compatib|interact|附近|周边|邻|配偶|夫妻|朋友|好友|同事|搭档|相似|相关|兄弟|姐妹"
)
_CLAUSE_END = re.compile(f"{CLAUSE_END.pattern}| and ")
_BARE = re.compile(r"(?i)(?:and |ok |so )?(?:(?:what|how) about|and|for|then)?|(?:那么?|还有)?呢?")
_PRONOUN = re.compile(r"(?i)\b(?:(his|its|their|her(?= \w))|he|she|they|him|her|them|it)\b|[他她它]们?")
_BE, _DO = "(?:is|are|was|were)", "(?:do|does|did|will|can)"
_ARTICLE = "(?:the|an?|their|its|his|her)"
_TOWARDS = "(?:to|for|under|on|upon|in|into|with|from)"
_PREPOSITION = f"(?:of|by|at|after|before|{_TOWARDS})"
_DOER = re.compile(r"(?:[eo]r|boss|head|chief|lead|coach|parent)$")
_WHO = "(?:谁|誰|哪|什么|什麼)"


class _Clause(NamedTuple):
    """The words on each side of a name or a pronoun."""

    before: str
    after: str
    names: tuple[str, ...]  # none for a pronoun

    @property
    def is_bare(self) -> bool:
        return _BARE.fullmatch(self.before.strip() + self.after.strip()) is not None


def ruled_out(graph: Graph, history: History) -> set[Hop]:
    """The first hops that run against the last message. "What about X?" runs as the question before it."""
    hops = set()
    for clause in _clauses(history.turns[-1]):
        earlier = (c for turn in reversed(history.turns) if turn.by_user for c in _clauses(turn))
        before, after, _ = next((c for c in earlier if not c.is_bare), clause) if clause.is_bare else clause
        for name in clause.names or [start.name for start in history.starts]:
            for relation in _like_to_like(graph, name):
                if (backwards := asks_backwards(before, after, relation)) is not None:
                    hops.add((name, relation, not backwards))
    return hops - {(name, relation, not inverse) for name, relation, inverse in hops}


def _clauses(turn: LinkedTurn) -> list[_Clause]:
    text, mentions = mask(turn)

    def around(start: int, end: int, possessive: bool, names: tuple[str, ...]) -> _Clause:
        after = "'s" * possessive + _CLAUSE_END.split(text[end : end + _REACH])[0]
        return _Clause(_CLAUSE_END.split(text[max(0, start - _REACH) : start])[-1], after, names)

    named = [  # a name may have been masked together with its 's
        around(mention.start, mention.end, turn.text.endswith(("'s", "’s"), 0, typed.end), mention.names[:3])
        for mention, typed in zip(mentions, turn.mentions, strict=True)
        if mention.is_entity
    ]
    pronoun = None if any(map(is_masked, mentions)) else _PRONOUN.search(text)
    return named[:MAX_STARTS] + ([around(*pronoun.span(), bool(pronoun[1]), ())] if pronoun else [])


def _like_to_like(graph: Graph, name: str) -> list[str]:
    """The entity's relations of which something is at both ends. A mutual one is as true either way."""
    outgoing, incoming = graph.outgoing(name), graph.incoming(name)
    return [
        relation
        for relation in dict.fromkeys([*islice(outgoing, _SAMPLE), *islice(incoming, _SAMPLE)])
        if (relation in outgoing and relation in incoming)
        or (
            not _MUTUAL.search(relation.lower())
            and any(relation in graph.outgoing(triple.tail) for triple in graph.relations[relation][:_SAMPLE])
        )
    ]


def asks_backwards(before: str, after: str, relation: str) -> bool | None:
    """Whether the name between these words is the fact's tail. None if the grammar does not say."""
    words = relation_words(relation).lower()
    if has_han(before + after):
        return _chinese(before.strip(), after.strip(), words)
    before = re.sub(r"(?<=\w)['’]s\b", " is", before.lower(), count=1)
    before = re.sub(r"^.*(?=\b(?:who|what|which)\b)|\bthe\s*$", "", before)  # "tell me who runs the"
    before = " ".join(before.split())
    return _english(before, " ".join(after.lower().split()), words)


def _english(before: str, after: str, relation: str) -> bool | None:
    last = relation.rpartition(" ")[2]
    said_of = last == "of"  # "parent of" runs against "parent"
    noun = rf"{re.escape(stem(relation.removesuffix(' of').rpartition(' ')[2]))}\w*"
    if after.startswith(("'", "’")):  # X's manager
        return said_of
    if re.fullmatch(_PREPOSITION, last) and re.search(rf"\b{last}$", before):  # reports to X
        return True
    if (
        re.search(rf"\bwhose\b.* {_BE}$|\b(?:with|whose|has|have)\b.* {noun}(?: {_BE})?$", before)
        or re.match(rf"as\b|{_BE} (?:{_ARTICLE}|whose) .*\b{noun}", after)
        or (re.search(rf"\b{_BE}$", before) and re.match(rf"{_ARTICLE} .*\b{noun}", after))
    ):  # whose manager is X; has X as manager; is X the manager of
        return not said_of
    if re.search(r"\b(?:of|after|before|near|next to|around)$", before):  # the manager of X
        return False

    doer_is_tail = last == "by" or _DOER.search(last) is not None
    if re.search(r"\bby$", before):  # is managed by X
        return doer_is_tail
    if re.search(rf"\b{_BE}$", before):  # is X managed by; is X part of
        if re.match(r"\w+ by\b", after):
            return not doer_is_tail
        return False if re.search(rf"\b{_PREPOSITION}$", after) else None
    subject = re.search(rf"\b{_DO}$", before) or (
        not before and re.search(r"\b(?:whom?|what|which)\b", after)
    )
    if subject:  # does X manage; X reports to whom
        return doer_is_tail and not re.search(rf"\b(?:{_TOWARDS}|by|has|have)\b", after)
    if re.match(r"(?:who|what|which) ", before) and not re.search(
        rf"\b(?:{_BE}|{_DO}|about|has|have)\b", before
    ):
        return bool(re.search(rf"\b{_TOWARDS}$", before)) or not doer_is_tail  # reports to X; manages X
    return False if re.search(rf"\b{noun} (?:for|to|at|on|in)$", before) else None


def _chinese(before: str, after: str, relation: str) -> bool | None:
    if after.startswith("的") and not re.search("[是为為]$", before):  # X的上级
        return False
    if re.match(f"[都又还]?是{_WHO}.*的|作为|当作|[为為].*的", after) or re.search(
        f"的.+[是为為叫]$|(?:{re.escape(relation)})(?:[是为為叫]|包[括含]|有)?$", before
    ):  # X是谁的上级; 谁的上级是X; 什么依赖X
        return True
    if after.startswith(("的", relation)):  # 谁是X的上级; X依赖什么
        return False
    if re.search("[向给跟]$", before) or re.match(f"[向给跟]{_WHO}", after):  # 谁向X汇报; X向谁汇报
        return re.search(_WHO, before) is not None
    return None
