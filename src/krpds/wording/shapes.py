"""The shape of a value, which decides the words around it: "in" a year, "on" a date, "at" a time."""

import re
from collections.abc import Sequence
from typing import Literal

from krpds.text.keys import HAN
from krpds.text.polarity import NO, YES
from krpds.values import calendar

Shape = Literal[
    "yes",
    "no",
    "blank",  # a stand-in for a value, such as "n/a"
    "number",
    "year",  # also a number
    "period",  # a month of a given year, a decade or a century
    "season",  # or a month, of every year
    "date",
    "day",  # of the week
    "time",
    "phrase",  # brings its own preposition, or needs none: "by appointment", "daily", "9:00-17:00"
    "clause",  # has a verb of its own, but no full stop: "keep dry", "Yes, behind the shop"
    "sentence",
    "text",
]

DATED = ("year", "period", "date")
NUMERIC = ("number", "year")
TIMED = (*DATED, "season", "day", "time")

_MONTH = rf"{calendar.MONTH}\.?"
_DAY = (
    r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun|week)days?|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun|weekends?)"
)
_CLOCK = r"(?:\d\d?(?:[:.]\d\d)?\s*[ap]\.?m\.?|\d\d?:\d\d(?::\d\d)?|noon|midnight)"
_SEASON = rf"(?:(?:early|late|mid)[ -])?(?:{_MONTH}|spring|summer|autumn|winter)"
_NTH = r"\d{1,2}(?:st|nd|rd|th)?"
_NUMBER = r"[-+−]?\d[\d,]*(?:\.\d+)?"
_TO = r"\s*(?:[-–—~～至]|to)\s*"
_PATTERNS: dict[Shape, str] = {
    "yes": "|".join(sorted(YES)),
    "no": "|".join(sorted(NO)),
    "blank": r"none|nil|null|n/?a|unknown|tb[acd]|not (?:known|applicable|set)|[-–—?/]+|未知|不详|暂无|待定",
    "year": r"1\d{3}|20\d\d",
    "date": r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    rf"|(?:{_DAY},? )?(?:{_NTH} (?:of )?{_MONTH}|{_MONTH} {_NTH})(?:,? \d{{3,4}})?"
    r"|(?:\d+年)?\d\d?月\d\d?[日号])(?:,?[ T]\d\d?:\d\d[\w:.+ -]*)?",
    "period": rf"(?:{_SEASON}|q[1-4]),? \d{{4}}|(?:1\d|20)\d\d-(?:0\d|1[0-2])|\d+ ?(?:bce?|ad|ce)|ad \d+"
    r"|the (?:\d{3}0s|\d+(?:st|nd|rd|th) century)|(?:公元前?)?\d{3,4}年(?:\d\d?月)?",
    "number": rf"{_NUMBER}(?:(?:{_TO}|\s*[x×]\s*){_NUMBER})*",
    "season": _SEASON,
    "time": _CLOCK,
    "day": rf"{_DAY}(?:(?:,? and |, ?| & | ){_DAY})*"
    rf"(?: (?:at )?{_CLOCK}| (?:morning|afternoon|evening|night)s?)?",
    "phrase": r"(?-i:(?:in|on|at|by|from|until|after|before|during|since|around|circa|between|every|all"
    r"|once|twice|near|within|only) .+)|c\. ?\d+|daily|weekly|monthly|yearly|annually|always|never"
    r"|immediately|now"
    rf"|year[ -]round|24/7|(?:{_CLOCK}|{_DAY}|{_MONTH}|\d\d?){_TO}(?:{_CLOCK}|{_DAY}|{_MONTH})(?:\W.*)?"
    rf"|(?:daily|{_DAY}),? \d.*",
}
_SHAPES = [(shape, re.compile(pattern, re.IGNORECASE)) for shape, pattern in _PATTERNS.items()]
_CLAUSE = re.compile(
    r"^(?i:yes|no)\s*[,;(–—-]\s|\s(?:is|are|must|should|will|cannot)\s|^(?i:please|do not|don't|never|always"
    r"|keep|avoid|bring|take|apply|wear|ask|add|allow|remove|use|let|see|contact|call|ring) [a-z]"
)
_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\W\d_]+")
_LONGEST_PATTERN = 200


def shape_of(value: str) -> Shape:
    value = value.strip()
    if _is_sentence(value):
        return "sentence"
    if len(value) <= _LONGEST_PATTERN:
        for shape, pattern in _SHAPES:
            if pattern.fullmatch(value):
                return shape
    return "clause" if _CLAUSE.search(value) else "text"


def shared_shape(values: Sequence[str]) -> Shape:
    shapes = set(map(shape_of, values))
    if len(shapes) == 1 and (len(values) == 1 or not shapes & {"yes", "no"}):
        return shapes.pop()
    if shapes == set(NUMERIC):
        return "number"
    if "sentence" in shapes:
        return "sentence"
    return "text"


def _is_sentence(value: str) -> bool:
    words = _WORD.findall(value[:400])
    if "。" in value or "\n" in value or value.endswith("！"):
        return len(words) >= 3
    plain = sum(not word[0].isupper() for word in words)
    stopped = value.endswith((".", "!")) and not value[0].islower()
    return stopped and len(words) >= 3 and 2 * plain >= len(words) and len(words[-1]) > 1
