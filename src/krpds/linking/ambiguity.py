"""Narrow a name that fits several entities, by the rest of the message or by the conversation."""

import re
from collections.abc import Sequence

from krpds.linking.context import LinkedTurn, Mention
from krpds.store import Graph
from krpds.text.tokens import units

_OTHER = re.compile(r"(?:\bother|\banother|另一.|另外.{0,2}|其[他它]的?)\s*$", re.IGNORECASE)


def narrow(
    mention: Mention, text: str, mentions: Sequence[Mention], earlier: Sequence[LinkedTurn], graph: Graph
) -> Mention:
    if not mention.is_entity or len(mention.names) == 1:
        return mention
    rest = units(text[: mention.start] + " " + text[mention.end :])
    common = frozenset.intersection(*map(units, mention.names))
    hits = {name: len((units(name) - common) & rest) for name in mention.names}
    most = max(hits.values())
    names = [name for name in mention.names if hits[name] == most]
    values = [name for other in mentions if other != mention and not other.weak for name in other.names[:3]]
    names = [name for name in names if any(graph.between(name, value) for value in values)] or names
    for turn in reversed(earlier):
        named = {m.names[0] for m in turn.mentions if m.is_entity and len(m.names) == 1 and not m.weak}
        if discussed := [name for name in names if name in named]:
            if _OTHER.search(text, 0, mention.start):
                names = [name for name in names if name not in discussed] or names
            elif len(discussed) == 1:
                names = discussed
            break
    return mention._replace(names=tuple(names))
