"""Which way a question's grammar runs: "Who manages X?" and "Who does X manage?" differ in nothing else."""

import re

from krpds.text.keys import has_han, relation_words
from krpds.text.tokens import stem

_BE, _DO = "(?:is|are|was|were)", "(?:do|does|did|will|can)"
_ARTICLE = "(?:the|an?|their|its|his|her)"
_TOWARDS = "(?:to|for|under|on|upon|in|into|with|from)"
_PREPOSITION = f"(?:of|by|at|after|before|{_TOWARDS})"
_DOER = re.compile(r"(?:[eo]r|boss|head|chief|lead|coach|parent)$")
_WHO = "(?:谁|誰|哪|什么|什麼)"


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
        return None if last.endswith("s") and last != "boss" else said_of  # "coaches" may be a verb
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
