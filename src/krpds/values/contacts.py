"""Read emails, web addresses, phone numbers, codes and street addresses."""

import re
from collections.abc import Iterator

from krpds.text.keys import HAN, key
from krpds.values.figure import Figure
from krpds.values.measures import CURRENCY_SIGN, UNIT
from krpds.values.numerals import read_number

_EMAIL = re.compile(r"(?<![a-z\d._+-])[a-z\d._+-]{1,64}@[a-z\d-]+(?:\.[a-z\d-]+)+")
_URL = re.compile(
    r"(?<![a-z\d.@-])(?:(?:https?://|www\.)[a-z\d.:-]+|(?:[a-z\d-]{1,63}\.){1,5}"
    r"(?:com|org|net|edu|gov|io|cn|uk|info|example)(?![a-z\d]))(?:/[a-z\d/_.~%?=&#+-]*)?(?<![.?:])"
)
_PHONE = re.compile(
    r"(?<!\d)(?<!\d[.:])(?:\+\d{1,3}[ -]?)?(?:\(\d{2,5}\)[ -]?)?"
    r"(?:\d{3}\.\d{3}\.\d{4}|(?:\d{1,5}(?: ?-{1,2} ?| )){0,4}\d{2,13})(?!\d|[:.]\d)"
)
_AMOUNT_AFTER = re.compile(rf" ?(?:{UNIT}|[万亿])")
_AMOUNT_BEFORE = re.compile(rf"{CURRENCY_SIGN} ?$")
_ROUND_RANGE = re.compile(r"[12]\d{3} ?- ?[12]\d{3}|[1-9]\d*0 ?- ?[1-9]\d*00")
_CODE = re.compile(
    r"(?<![A-Za-z\d])[A-Za-z\d]{1,20}(?:(?:[-_/]|(?<=\d)\.(?=\d))[A-Za-z\d]{1,20}){0,6}(?![A-Za-z\d])"
)
_NOT_CODE = re.compile(
    rf"(?:[a-z]{{3,}}-)*{CURRENCY_SIGN}?(?:[\d.]++(?:st|nd|rd|th|s|k|[ap]m|{UNIT})?[-/]?)+"
    r"(?:(?<=[-/])[a-z]{3}[a-z-]*)?"
)

_STREET_WORD = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Way|Boulevard|Blvd|Square|Place|Quay|Rise|Row|Terrace|Close|"
    "Court|Crescent|Parade|Walk|Wharf|Hill|Highway|Gardens|Alley"
)
_TOWN = r"(?:, (?!I\b)[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}(?![a-z']| (?:is|has|opens)\b)){0,2}"
_STREET = re.compile(rf"(?<![\w:.-])\d{{1,5}}[A-Za-z]? (?:[A-Z][\w']+ ){{1,3}}(?:{_STREET_WORD})\b{_TOWN}")
_HOUSE = re.compile(
    r"(?:[路街巷道弄村里条园]|胡同)[东南西北]?[甲乙丙丁]?(?:\d+(?:-\d+)?|[一二三四五六七八九十]{1,3})号(?!线)"
)
_ADDRESS_BEFORE = re.compile(rf"(?:(?![在是于为址到去的了和或])[{HAN}]){{0,30}}$")
_ADDRESS_AFTER = re.compile(r"院?(?:\d+(?:号楼|号|栋|幢|单元|层|室))*")
_ADDRESS_PART = re.compile(r"(.{2,}?)(?:[省市区县镇乡]|$)")


def online(text: str) -> Iterator[Figure]:
    for found in _EMAIL.finditer(text):
        yield Figure("email", *found.span(), parts=(found[0],))
    for found in _URL.finditer(text):
        yield Figure("url", *found.span(), parts=(re.sub(r"^(?:https?://)?(?:www\.)?|/$", "", found[0]),))


def phones(text: str) -> Iterator[Figure]:
    """`parts` holds all the digits, and then the digits without country and area code."""
    for found in _PHONE.finditer(text):
        groups = re.findall(r"\d+", found[0])
        digits = "".join(groups)
        if len(digits) < 7 or _ROUND_RANGE.fullmatch(found[0]):
            continue
        if digits[0] != "0" and len(digits) < 11 and _AMOUNT_AFTER.match(text, found.end()):
            continue
        if _AMOUNT_BEFORE.search(text, max(0, found.start() - 4), found.start()):
            continue
        forms = ["".join(groups[skip:]) for skip in range(3)]
        if len(groups) == 1 and digits[0] == "0":
            forms.append(digits[3:] if digits[1] in "12" else digits[4:])
        if found[0][0] == "+":
            forms.append("0" + forms[1])
        parts = tuple(form for form in forms if len(form) >= 7)
        yield Figure("phone", *found.span(), unit="+" * (found[0][0] == "+"), parts=parts)


def codes(cased: str) -> Iterator[Figure]:
    """Letters and digits in one word, such as B-204 or 5A."""
    for found in _CODE.finditer(cased):
        word = found[0]
        mixed = any(map(str.isdigit, word)) and any(map(str.isalpha, word))
        if mixed and (re.match(r"[A-Z]{3,}-\d", word) or not _NOT_CODE.fullmatch(word.lower())):
            yield Figure("code", *found.span(), parts=(key(word),))


def addresses(cased: str) -> Iterator[Figure]:
    for found in _STREET.finditer(cased):
        street, *towns = found[0].split(", ")
        yield Figure("address", *found.span(), parts=(street_key(street), *map(key, towns)))
    for found in _HOUSE.finditer(cased):
        before = _ADDRESS_BEFORE.search(cased, max(0, found.start() - 30), found.start())
        after = _ADDRESS_AFTER.match(cased, found.end())
        if before and after and before[0]:
            *districts, street = _ADDRESS_PART.findall(before[0] + found[0]) or [found[0]]
            parts = (street[-len(found[0]) - 2 :] + after[0], *(district[-2:] for district in districts))
            yield Figure("address", before.start(), after.end(), parts=tuple(map(street_key, parts)))


_SHORTENED = {"street": "st", "road": "rd", "avenue": "ave", "lane": "ln", "boulevard": "blvd"}
_SHORTENABLE = re.compile(rf"\b(?:{'|'.join(_SHORTENED)})\b", re.IGNORECASE | re.ASCII)
_HAN_HOUSE_NUMBER = re.compile("[一二三四五六七八九十]{1,3}(?=号)")


def street_key(text: str) -> str:
    """A key under which "Hemp Street" and "Hemp St", or 六号 and 6号, agree."""
    text = _SHORTENABLE.sub(lambda word: _SHORTENED[word[0].casefold()], text)
    return key(_HAN_HOUSE_NUMBER.sub(lambda n: f"{(read_number(n[0]) or (0,))[0]:.0f}", text))
