"""Whether a mention means a record, and which: a draft has many everyday words that are also names."""

import re
from collections.abc import Sequence

from krpds.linking.context import Mention
from krpds.store.names import without_qualifier
from krpds.text.keys import has_han, key
from krpds.text.tokens import FUNCTION_WORDS, units
from krpds.verification.cues import unexplained
from krpds.verification.sheets import Sheets

MOST_NAMES = 8  # of those that one mention may mean
_DEMONSTRATIVE = re.compile(r"(?:\b(?:this|that|its|an?) |[这那该此一].?)$", re.IGNORECASE)
OPENS = re.compile(r"(?:^|[.!?:|\n#>•–—-])\W*$")
_BEFORE_VERB = re.compile(r"(?:\b(?:I|[Ww]e|[Yy]ou|[Pp]lease)|^To|[.!?] To) $")
_STOP = re.compile(r"[.!?] ")
_MANY_RECORDS = 1000  # among so many names, most everyday words are one


def likeliest(mention: Mention, text: str, known: Sequence[str]) -> tuple[str, ...]:
    """Of the records that a name fits, those that the words beside it single out, or are under discussion."""
    beside = units(text[max(0, mention.start - 8) : mention.end + 8])
    shared = {name: len(units(name) & beside) for name in mention.names[:200]}
    names = [name for name in shared if shared[name] == max(shared.values())]
    discussed = [name for name in known if name in mention.names and (name in names or name not in shared)]
    return tuple(discussed or names)[:MOST_NAMES]


def is_record(text: str, mention: Mention, known: Sequence[str], sheets: Sheets, asks: bool = False) -> bool:
    """A name that is no everyday word is one, and so is a part, such as "Saltmarsh", that means one."""
    start, end = mention[:2]
    typed, before, after = text[start:end], text[max(0, start - 12) : start], text[end : end + 1]
    discussed = [key(without_qualifier(other)) for other in known if other in mention.names]
    is_lowered = typed.islower() and typed not in mention.names
    is_verb = is_lowered and _BEFORE_VERB.search(before)
    if is_verb or (_STOP.search(typed) and not any(map(_STOP.search, mention.names))):
        return False
    if mention.is_entity and not mention.weak:
        marked = bool(discussed) or before.endswith(("*", "《", "“", '"', "| "))
        is_chance = sheets.size > _MANY_RECORDS and is_lowered and typed.isalpha()
        is_whole = key(without_qualifier(mention.names[0])).removeprefix("the") in key(typed)  # "🙂 Elm's"
        is_loose = is_chance or (mention.how == "typo" and not is_whole)
        return marked or not (is_loose or _is_everyday(typed, before, after, mention))
    if mention.how != "partial" or any(len(mention.names) < 4 or key(typed) in name for name in discussed):
        return mention.how == "partial"
    if mention.names[1:] or _DEMONSTRATIVE.search(before) or not unexplained(typed, sheets.words):
        return False
    name = key(without_qualifier(mention.names[0]))
    if typed.isascii():
        ends = asks and before.lower().endswith("the ") and name.endswith(key(typed))
        return ends or (typed[0].isupper() and not OPENS.search(before))
    return 5 * len(typed) >= 2 * len(name) and (
        typed in (name[: len(typed)], name[-len(typed) :]) or len(typed) > 3
    )


def _is_everyday(typed: str, before: str, after: str, mention: Mention) -> bool:
    """As "It", "up" and 您放心 are, whatever the data calls its records."""
    if has_han(typed):
        led = before[-1:] in "是和与有由向比为叫的给找及跟于在去到过道说下那"
        loose = not led if has_han(before[-1:]) else after in ("，", "！", "吧")
        return len(typed) < 3 and after != "的" and loose
    if typed.lower() in FUNCTION_WORDS:
        return OPENS.search(before) is not None
    if typed.isalpha() and mention.names[1:] and len(mention.names[0].split()) > 2:  # it only begins them
        return OPENS.search(before) is not None or typed.islower()
    return typed.isalpha() and typed.islower() and len(typed) < 6 and typed not in mention.names
