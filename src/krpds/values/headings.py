"""What a column's heading says about its cells."""

import re
from functools import lru_cache
from typing import NamedTuple

from krpds.text.keys import relation_words
from krpds.text.widths import plain
from krpds.values.measures import named
from krpds.values.numerals import MULTIPLES

_NUMBERED = (
    "phone|telephone|mobile|contact|order|serial|part|account|acct|invoice|ticket|card|model|item|batch|"
    "policy|tracking|reference|registration|licen[cs]e|passport|customer|employee|staff|student|member|case|"
    "product|vat"
)
_HINTS = {
    "code": r"\b(?:id|ids|uid|uuid|guid|code|zip|zipcode|postcode|postal|phone|telephone|tel|fax|isbn\d*|issn"
    r"|sku|ean|upc|barcode|ssn|iban|pin|ref|key|extension|ext|version"
    rf"|(?:{_NUMBERED}) ?(?:number|num|no|nr|#))"
    r"\W*\d?$|^(?:id|mobile|cell|iso|plz|cep)$|^(?:id|iso) "
    r"|(?:编号|编码|代码|号码|电话|手机|邮编|传真|[工学账单证货型卡]号|[^a-z]id)$",
    "price": r"price|cost|\bfees?\b|fare|admission|entry|entrance|ticket|charge|\brate\b|\brent|shipping"
    r"|delivery|价|费|票|金额|租金",
    "large": r"\bpop|revenue|sales|budget|gross|viewers|users|followers|subscribers|views|downloads|visitors"
    r"|gdp|turnover|profit|funding|worth|valuation|streams",
    "year": r"\b(?:years?|yr|season|founded|established|built|born|died|opened|released?|since|vintage"
    r"|date)\b|年",
    "birth": r"birth|\bborn\b|\bdob\b|出生|生日",
    "amount": r"\b(?:count|total|amount|qty|quantity|number|num|salary|pay|score|points|rating|elo|size|area|"
    r"length|height|width|weight|elev\w*|altitude|distance|capacity|seats|stock|value|calories|votes|units|"
    r"takings|attendance|crowd|rank|balance)\b|数|量|额|积|度|海拔|工资|薪",
    "date": r"date|\bdob\b|\bday\b|日期|时间",
    "flag": r"^(?:is|has|can|was|does|allows?|in) |\?$|(?<!re)(?<!spe)ed$|able$"
    r"|\b(?:flag|active|paid|valid|open|free|won|sold|vegan|vegetarian|public)$|是否|有无",
    "score": r"\b(?:score|result|record|agg|aggregate|leg|ratio|odds|series|set)\b|比分",
    "duration": r"time|duration|时长|时间|用时",
    "minutes": r"\b(?:length|pace|lap|mm:ss)\b",
    "hours": r"\b(?:hh?:mm|hours)\b",
    "opening": r"\b(?:hours|open|opening|times)\b|营业|开放|开门|开馆|办公时间|工作时间",
    "whole": r"addr|location|\b(?:name|title|place|city|town|hometown|venue|street|birthplace|"
    r"headquarters|notes?|comments?|remarks?|details|desc|description|summary|question|answer|directions|"
    r"coordinates|status)$|地址|位置|名称|标题|备注|简介|说明",
    "several": r"(?<![siu])s$|\(s\)|\b(?:cast|list|crew|staff|starring|equipment|children|people)\b"
    r"|标签|设施|演员|主演|成员|技能|类型|推荐",
}
_PATTERNS = {hint: re.compile(pattern) for hint, pattern in _HINTS.items()}
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,30})[)\]]")
_PER = re.compile(r" ?(?:/|\bper\b|每).*")
_MULTIPLE = re.compile(r"thousands?|millions?|billions?|(?<!\d)'?000'?s?|百万|千万|十亿|[万亿]|千(?=元|人|$)")
_SHORT_MULTIPLE = re.compile(r"([$£€¥]|usd|gbp|eur) ?(k|m|mn|b|bn)|(k|m|mn|bn) ?([$£€¥]|usd|gbp|eur)|k|mn|bn")
_MULTIPLE_NAMES = {1e3: "thousand", 1e4: "万", 1e6: "million", 1e8: "亿", 1e9: "billion"}
_NEEDS = {"s": {"duration"}, "k": {"large", "price", "amount"}}  # or it is a plural, or kelvin
_ORDINARY_WORDS = frozenset(
    "s t d w l k min second day week month year stone stones ton yard foot gig cal mo ha cc clock".split()
)


class Heading(NamedTuple):
    hints: frozenset[str]
    unit: str


@lru_cache(maxsize=4096)
def read_heading(heading: str) -> Heading:
    text = plain(heading[:200])
    words = plain(relation_words(heading[:200]))
    bare = _BRACKETED.sub("", words).strip() if "(s)" not in words else words
    hints = frozenset(
        hint
        for hint, pattern in _PATTERNS.items()
        if pattern.search(words if hint in ("minutes", "hours") else bare)
    )
    return Heading(hints, _unit(text, bare, hints))


def spell_unit(spelling: str) -> str:
    """A unit as `convert` spells it, such as "million pound" for £m; "" if it is not a known one."""
    text = plain(spelling).strip().removeprefix("in ").removeprefix("单位:").rstrip(".")
    if measure := named("inch" if text == "in" else text):
        return measure.unit if measure.kind != "count" else ""
    if short := _SHORT_MULTIPLE.fullmatch(text):
        multiple, text = MULTIPLES[short[2] or short[3] or short[0]], short[1] or short[4] or ""
    elif found := _MULTIPLE.search(text):
        multiple = MULTIPLES.get(found[0].removesuffix("s"), 1e3)
        text = (text[: found.start()] + text[found.end() :]).strip(" ,").removeprefix("of ")
    else:
        measure = named(_PER.sub("", text))
        return measure.unit if measure and measure.kind == "money" else ""
    measure = named(text.strip())
    unit = measure.unit if measure and measure.kind != "count" else ""
    return f"{_MULTIPLE_NAMES[multiple]} {unit}".strip() if multiple in _MULTIPLE_NAMES else ""


def _unit(text: str, bare: str, hints: frozenset[str]) -> str:
    for inside in _BRACKETED.findall(text):
        if (unit := spell_unit(inside)) and (inside not in _NEEDS or hints & _NEEDS[inside]):
            return "million" if unit == "m" and "large" in hints else unit
    words = re.split("[ ,]+", re.sub(r" per (?!cent).*| / .*", "", bare))
    if len(words) > 1 and words[-1] == "min" and "duration" in hints:
        return "minute"
    for ending in (" ".join(words[-2:]), words[-1]):
        ordinary = ending in _ORDINARY_WORDS or (len(words) == 1 and len(ending) < 3 and ending.isalpha())
        if ending.isascii() and not ordinary and (unit := spell_unit(ending)):
            return "million" if unit == "m" and "large" in hints else "" if "code" in hints else unit
    signs = re.search("[%$£€¥]", bare)
    return spell_unit(signs[0]) if signs else ""
