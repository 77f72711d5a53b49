"""Words for yes, no and not."""

import re

YES = frozenset(
    "yes y true ja oui sí sì sim wahr vrai ✓ ✔ ✅ ☑ √ 是 是的 有 对 真 可 可以 能 支持 允许 提供 需要".split()
)
NO = frozenset(
    "no n false nein nee nej non não falsch faux ✗ ✘ ❌ ☐ × "
    "否 不是 无 没有 假 不可 不可以 不行 不能 不支持 不允许 不提供 不需要".split()
)
NEGATIONS = frozenset("no not never none nor cannot without non 不 没 无 非 未 否 别 勿".split())

_REMARK = re.compile(r" ?[(（,，;；]| - |[.。]$")
_DENIAL = re.compile(
    r"\b(?:not|never|neither|nor|nothing|cannot|rather than|instead of|unlike|no(?= \w))\b|n['’]t\b"
    r"|不是|并非|而非|没有|不在|不叫|不算|不知道|不清楚|查不到|找不到|没[查找]到|不用|不需要|并不|不$",
    re.IGNORECASE,
)
_NEGATOR = re.compile(
    r"\b(?:not?|never|neither|nor|none|cannot|without|except|excluding|lack\w*|missing|other than|out of)\b"
    r"|\b(?:\w+n['’]t|(?:is|are|was|were|do|does|did|has|have|ca|wo)nt|non\w*|un(?!der|i[tovq]|til)\w{3,})\b"
    r"|(?<!是)[不没未非无]|除了?|缺",
    re.IGNORECASE,
)


def truth(text: str) -> bool | None:
    """Whether a value or an answer says yes or no, before any remark: "Yes (on a lead)"."""
    word = _REMARK.split(text[:40], maxsplit=1)[0].lower()
    return True if word in YES else False if word in NO else None


def denies(words_before: str) -> bool:
    """Whether the words before a value, within its clause, deny it."""
    return _DENIAL.search(words_before[-40:]) is not None


def negators(text: str) -> list[tuple[int, int]]:
    """The range of each word that may negate something, "unpaid" and "arent" among them."""
    return [found.span() for found in _NEGATOR.finditer(text)]
