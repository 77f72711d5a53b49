"""Turn a reading round where it follows a link from like to like, such as "manager", against the grammar.

The parser alone gets about a quarter of such questions the wrong way round.
"""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from krpds.query.frame import Clause, Frame, Records
from krpds.store.records import Store
from krpds.store.schema import Hop, Relation
from krpds.text.direction import asks_backwards

_SAMPLE = 200
_CLAUSE_END = re.compile(r"[,;:?!，；：？！。]|\. | and ")
_MUTUAL = re.compile(
    r"near|next to|adjacent|neighbo|border|spouse|married|sibling|partner|friend|colleague|similar|"
    r"relat|twin|connect|compatib|interact|附近|周边|邻|配偶|夫妻|朋友|好友|同事|搭档|相似|相关|兄弟|姐妹"
)
_PRONOUN = re.compile(r"(?i)\b(?:(his|its|their|her(?= \w))|he|she|they|him|her|them|it)\b|[他她它]们?")


class Turner:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.runs_both_ways = lru_cache(256)(self._runs_both_ways)

    def turned(self, frame: Frame, text: str) -> Frame:
        named = [c for c in frame.clauses if isinstance(c.value, Records) and c.op == "="]
        linked = [clause for clause in named if len(clause.path) == 1]
        own = [clause for clause in named if not clause.path]
        if frame.act != "query" or len(linked) > 1 or len(own) > 1 or frame.order or frame.group:
            return frame
        path = linked[0].path if linked else frame.select[0] if own and len(frame.select) == 1 else ()
        if len(path) != 1:
            return frame
        (hop,) = self._store.schema.follow(frame.kind, path)
        if not self.runs_both_ways(hop.relation):
            return frame
        at_tail = {**dict.fromkeys(own, hop.inverse), **dict.fromkeys(linked, not hop.inverse)}
        votes = [(_asks_backwards(clause, text, hop.relation), tail) for clause, tail in at_tail.items()]
        against = [backwards != tail for backwards, tail in votes if backwards is not None]
        if not against or not all(against):
            return frame
        if own and linked:
            swapped = {own[0]: replace(own[0], path=path), linked[0]: replace(linked[0], path=())}
            return replace(frame, clauses=tuple(swapped.get(clause, clause) for clause in frame.clauses))
        if own:
            return replace(frame, select=(), clauses=_with_path(frame, own[0], hop))
        if not (frame.select or frame.clauses[1:] or hop.inverse):
            return replace(frame, select=(path,), clauses=(replace(linked[0], path=()),))
        return replace(frame, clauses=_with_path(frame, linked[0], hop._replace(inverse=not hop.inverse)))

    def _runs_both_ways(self, relation: Relation) -> bool:
        """Whether some record is at both ends of it. A mutual link is as true either way."""
        if relation.kind not in relation.targets or _MUTUAL.search(relation.name.lower()):
            return False
        heads = (self._store.labelled(label) for label, _ in islice(self._store.column(relation), _SAMPLE))
        return any(Hop(relation, True) in self._store.hops_of(head.id) for head in heads if head)


def _with_path(frame: Frame, clause: Clause, hop: Hop) -> tuple[Clause, ...]:
    return tuple(replace(other, path=(hop.step,)) if other is clause else other for other in frame.clauses)


def _asks_backwards(clause: Clause, text: str, relation: Relation) -> bool | None:
    pronoun = None if clause.span else _PRONOUN.search(text)
    if not (span := clause.span or (pronoun and pronoun.span())):
        return None
    after = "'s" * bool(pronoun and pronoun[1]) + _CLAUSE_END.split(text[span[1] :])[0]
    return asks_backwards(_CLAUSE_END.split(text[: span[0]])[-1], after, relation.name)
