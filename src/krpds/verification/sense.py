"""The small words that change what a value is said to be: denials, bounds, hedges and sums."""

import re
from typing import Literal, NamedTuple

Bound = Literal["=", "<", "<=", ">", ">="]


def pattern(english: str, chinese: str = "") -> re.Pattern[str]:
    """Whole English words in any case, or Chinese ones anywhere."""
    return re.compile(rf"\b(?:{english})\b" + (f"|{chinese}" if chinese else ""), re.IGNORECASE | re.ASCII)


HEDGE = pattern(
    r"if|unless|whether|suppose|in case|might|used to|formerly|previously|originally|"
    r"you(?:['’]ve| have)? (?:said|mentioned|asked|quoted|heard|saw)|not sure|those whose|"
    r"no (?:information|record|data)|(?:have|found) nothing|i have no|"
    r"(?:i|we|graph|data) (?:do|does|can|could)(?: ?not|n?['’]t) "
    r"(?:know|have|find|see|confirm|tell|say|use|match)",
    r"如果|假如|(?<![主只需重])要是|是否(?!\S*[:：是为])|曾经?[是为在]|以前|原[来先本价]|[你您]是?(?:说的|想问|指的)|"
    r"(?:数据|图谱)里没有|不知道|不清楚|不确定|[查找]不到|没[有能]?.{0,4}[查找]到|没有.{0,12}(?:信息|记录|资料)",
)
WORKED_OUT = pattern(
    r"discount\w*|off|total|together|combined|altogether|in all|sum|tax|vat|tip|sav(?:e|es|ing)|extra|"
    r"additional|plus|half|double|twice|difference|average|budget|deposit|refund\w*|comes? to|works? out",
    r"折|优惠|[一总]共|共计|[合总]计|总[价额]|加[上起收]|另[加收]|省|平均|差[价额]|相差|预算|押金|定金|满(?=\0)",
)
PRONOUN = pattern(
    r"it|its|they|them|their|he|him|his|she|her|this|that|who|which", r"[它他她其该]|[这那][家里儿本部个款位]"
)
PLURAL = pattern(r"they|their|both|all|each|neither", r"[它他她]们|都|均|两[者家位]")
SPEAKER = pattern(r"us|our|me|my", r"我们|本[店公]|客服")
_SHORT = r"(?:it|he|she|they|there|we|you) (?:\w+ly |sure )?(?:is|are|was|were|do|does|did|has|have|can)"
YES = pattern(
    rf"(?:yes|yeah|yep|yup|correct|absolutely|definitely|exactly|indeed)(?: indeed| {_SHORT})?|{_SHORT}|"
    r"(?:that|you)(?:['’]s|['’]re| is| are) (?:\w+ly )?(?:right|correct)",
    r"是[的啊呀]?|对[的啊呀]?|(?:[你您][记说]得)?没错|[你您]说得对|有[的啊呀]?|可以的?|能|需要",
)
NO = pattern(
    rf"no|nope|not quite|(?:i['’]m afraid|\w+ly) not?|(?:no |\w+ly )?{_SHORT}(?: not|n?['’]t)",
    r"不是的?|不对|没有|不可以|不能|不行|不需要|不用|不",
)
CLOSED = pattern(r"clos(?:ed|es)|shuts?|except", r"闭[馆园店]|休[息馆]|歇业|关门|公休|除")
_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no(?! \0? ?(?:more|less|fewer|later|earlier) )|never|neither|cannot|without|"
    r"free (?:from|of)(?! charge)|lacks?|rather than|instead of|out of stock|sold out|"
    r"unavailable|inaccessible|banned|prohibited)\b|"
    r"n['’]t\b|[✗✘❌]|(?<![差要])不(?![错过仅但少到超低高止足远贵如妨然愧])|没(?!错|问题)|并?非(?!常)|无(?![论线障])|"
    r"未|禁止|缺货|售罄|(?<![是可能])否",
    re.IGNORECASE,
)
_BETWEEN = pattern("between|rang(?:e|es|ing)", "之间|介于")
_LEAD = r"(?: (?:the|a|about|around))?\s*$"
_BOUNDS: dict[Bound, tuple[str, str]] = {  # before a figure, and after it
    "<=": (
        r"\b(?:(?<!add )(?<!adds )up to|at most|no (?:more|later) than|within)|不超过|不高于|最多|至多",
        r"or (?:less|fewer)|以[内下]",
    ),
    ">=": (r"\b(?:at least|no (?:less|fewer) than)|不[少低]于|至少|起码", r"or more|\+|以上"),
    "<": (
        r"\b(?:under|below|before|(?:less|fewer|cheaper|lower|earlier) than)|不[到足]|[低少小早]于",
        "[之以]?前",
    ),
    ">": (
        r"\b(?:over|above|after|(?:more|higher|later) than|exceeds?)|超过了?|[高多大晚]于",
        "[之以]?后|[多余]",
    ),
}
_BOUND_PATTERNS = {
    bound: (re.compile(f"(?:{before}){_LEAD}", re.IGNORECASE), re.compile(rf"\s*(?:{after})"))
    for bound, (before, after) in _BOUNDS.items()
}
_ENDS = {
    "low": pattern(
        r"opens|(?:do|does|will|they|we|doors)\b(?:(?! be ).)* open|opening|from|starts?|begins?",
        "开[门馆园始]|最少|至少|[要年]满",
    ),
    "high": pattern(
        r"until|till|ends?|clos(?:es?|ing)|shuts?", "[开放业]到|直到|到几点|关[门闭]|闭[馆园店]|打烊|结束"
    ),
}


class Sense(NamedTuple):
    denied: bool = False
    bound: Bound = "="
    end: str = ""  # "low" or "high", where the words give only that end of a range
    closed: bool = False
    between: bool = False  # a range is given as limits, not as the value itself


def is_denial(words: str) -> bool:
    return _NEGATION.search(words) is not None


def sense_of(before: str, after: str) -> Sense:
    """From the words on either side of a value, within its clause."""
    found = (b for b, (lead, tail) in _BOUND_PATTERNS.items() if lead.search(before) or tail.match(after))
    end = range_end(after[:5]) if not after[:1].isascii() else ""
    closed = CLOSED.search(before + after) is not None
    between = _BETWEEN.search(before + after) is not None
    return Sense(is_denial(before), next(found, "="), end or range_end(before), closed, between)


def range_end(words: str) -> str:
    ends = [(found.end(), end) for end, said in _ENDS.items() for found in said.finditer(words)]
    return max(ends)[1] if ends else ""
