"""A relation's name as English words, with its abbreviations spelt out and its unit set apart."""

import re
from functools import lru_cache
from typing import NamedTuple

from krpds.text.abbreviations import SURE, table
from krpds.wording.english.words import MASS_NOUNS, PREPOSITIONS, is_plural, plural, word_set


def _by_lower_case(text: str) -> dict[str, str]:
    return {word.lower(): word for word in text.split()}


_WHOLE_NAMES = table(
    "years old=age,in charge=person in charge,hands on=hands-on time,zip=zip code,web=website,www=website,"
    "aka=also known as,nearby=near,starring=stars,isa=is a,is-a=is a,same as=is the same as,"
    "subclass of=is a kind of,sub class of=is a kind of,see also=related entry,alias=also known as,"
    "aliases=also known as,alt label=also known as,check in=check-in time,check out=check-out time,"
    "checkin=check-in time,checkout=check-out time,check-in=check-in time,check-out=check-out time,"
    "use by=use-by date,sell by=sell-by date,birth place=birthplace"
)
_NUMBERED = word_set("phone telephone fax mobile")
_CASED = _by_lower_case(
    "OK PhD ID URL URI ISBN ISSN SKU CPU GPU RAM GDP CEO CTO CFO DOI UPC EAN VAT GPA ABV IBU MSRP RRP IP OS "
    "USB HDMI GPS NFC TV FAQ ETA IATA ICAO VIN UV API PDF BMI HR UK EU SSD IMDb pH Wi-Fi WiFi Bluetooth "
    "English Chinese French German Spanish Italian Japanese Latin Michelin Nobel Oscar Monday Tuesday "
    "Wednesday Thursday Friday Saturday Sunday Christmas Twitter Instagram Facebook LinkedIn GitHub YouTube "
    "WeChat"
)
_SHORT_WORDS = word_set(
    "age fee sex day job bus tax map bed end use due car fat pay row tag zip web has can is"
)
_UNITS = _by_lower_case(
    "USD EUR GBP CNY RMB JPY CAD AUD CHF INR HKD NZD SGD SEK yuan dollars euros pounds yen cents kg g mg lb "
    "lbs oz tonnes tons grams km m cm mm nm ft miles feet inches metres meters ml litres liters kcal kJ kW "
    "kWh MW Wh mAh watts volts hp GB MB TB GHz MHz Hz dB Mbps mph kph km/h rpm psi knots m² km² sqm sqft "
    "acres hectares ha seconds minutes hours days weeks months years nights ms °C °F"
) | table(
    "min=minutes,mins=minutes,hr=hours,hrs=hours,h=hours,sec=seconds,secs=seconds,s=seconds,yrs=years,pct=%,"
    "percent=%,%=%,kmh=km/h,m2=m²,km2=km²,celsius=°C,fahrenheit=°F,l=L,w=W,v=V,℃=℃,$=$,£=£,€=€,¥=¥"
)
_TIME_UNITS = word_set("seconds minutes hours days weeks months years nights")
_LASTING = word_set(
    "age duration length time runtime life lifespan span period warranty term wait delay shelf gestation "
    "incubation interval validity notice experience stay prep cook battery tenure maturity"
)
_BRACKET = re.compile(r"\s*[(（\[【]([^()（）\[\]【】]*)[)）\]】]\s*$")
_PREFIX = re.compile(
    r"^(?:https?://\S*[/#]|(?:rdfs?|owl|skos|foaf|schema|dc|dct|dcterms|dbo|dbp|ex):)(?=[A-Za-z])"
)
_HYPHENATED = re.compile(r"(?:co|non|pre|sub|ex|re|e|vice|half|part|full)-", re.IGNORECASE)
_PHRASAL = re.compile(r"\b(check|drop|pick|sign|walk|add|cut|set|start|follow) (in|out|off|up|on) ")
_MIXED_CASE = re.compile(r"(?!is|Is|No|no)[A-Z]?[a-z]?[A-Z]+[a-z]?\d?(?<!^[A-Z][a-z])")  # SoC, vCPU, ATMs
_SAYABLE = re.compile(r"(?:[bcfgp][lr]|[dt]r|s[chklmnptw]|[ctwp]h|[^aeiou])?[aeiouy](?![^aeiouy]{3})")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=[a-z]{3})(?=\d)")


class Name(NamedTuple):
    words: tuple[str, ...]
    unit: str = ""  # follows a bare number
    aside: str = ""  # what stood in brackets, if it is no unit

    def __str__(self) -> str:
        return " ".join(self.words)


def split_bracket(relation: str) -> tuple[str, str]:
    """A name without its prefix or closing marks, and what it has in brackets at its end."""
    relation = _PREFIX.sub("", relation.strip()).rstrip("?？:：*。 ") or relation
    bracket = _BRACKET.search(relation)
    if bracket and bracket.start():
        return relation[: bracket.start()].rstrip("?？ "), bracket[1].strip()
    return relation, ""


def unit_of(text: str) -> str:
    """A unit as it is written after a number, such as "kg" or "USD/night"; empty if the text is none."""
    first, slash, per = text.removeprefix("in ").partition("/")
    unit = _UNITS.get(first.strip().lower(), "")
    if text in ("M", "G", "S", "H") or (slash and not unit.isalpha()):  # millions, or a sign that leads
        return ""
    return unit and unit + slash + per


def plain_words(text: str) -> list[str]:
    """The words of a name in ordinary case, none of them changed."""
    words = []
    for chunk in re.split(r"[\s_]+|\.(?!\d)", text):
        if chunk.lower() in _CASED or chunk.lower() in _UNITS or _MIXED_CASE.fullmatch(chunk):
            words.append(chunk)
        else:
            kebab = chunk == text and not _HYPHENATED.match(chunk) and chunk.lower() not in _WHOLE_NAMES
            words += _CAMEL.sub(" ", chunk.replace("-", " ") if kebab else chunk).split()
    return [_cased(word, shouted=text.isupper()) for word in words]


def _cased(word: str, shouted: bool) -> str:
    lower = word.lower()
    if lower in _CASED:
        return _CASED[lower]
    if _MIXED_CASE.fullmatch(word) and not word.isupper():
        return word
    if not word.isupper() or lower in SURE or lower in PREPOSITIONS or lower == "no":
        return lower
    if shouted:
        spelt_out = (
            lower not in _SHORT_WORDS if len(word) <= 3 else len(word) == 4 and not _SAYABLE.match(lower)
        )
        return word if spelt_out else lower
    return word if len(word) <= 5 else lower


@lru_cache(maxsize=4096)
def read_name(relation: str) -> Name:
    text, aside = split_bracket(relation)
    words, unit = plain_words(text), unit_of(aside)
    if aside == "s" and not _LASTING.intersection(words):  # "Author(s)"
        unit = ""
    if not unit:
        words, unit = _split_unit(words)
    elif aside:
        aside = ""
    if aside.lower() in ("y/n", "yes/no", "s"):
        aside = ""
    return Name(tuple(_spelt_out(words)), unit, aside)


def _split_unit(words: list[str]) -> tuple[list[str], str]:
    if len(words) < 2:
        return words, ""
    if len(words) > 3 and words[-2] == "per" and unit_of(words[-3]):
        return words[:-3] + words[-2:], unit_of(words[-3])
    *rest, last = words
    unit = unit_of(last.lower())
    if last.lower() in ("c", "f") and any(word.startswith(("temp", "point")) for word in rest):
        unit = "°" + last.upper()
    if rest[-1] == "in" and len(rest) > 1 and unit:
        return rest[:-1], unit
    if rest[-1] in ("sq", "square") and unit:
        return rest[:-1] or ["area"], f"sq {unit}"
    counted = "per" in rest[-2:] or rest[-1] in PREPOSITIONS or rest[-1] in ("num", "n", "total")
    if (
        not unit
        or counted
        or (unit in _TIME_UNITS and rest[-1] not in _LASTING and last not in ("min", "mins"))
    ):
        return words, ""
    if last == "min" and not _LASTING.intersection(rest):
        return words, ""
    return rest, unit


def _spelt_out(words: list[str]) -> list[str]:
    if len(words) > 1 and words[-1] == "no":
        words = [*words[:-1], "number"]
    if len(words) > 1 and words[0] in ("no", "num", "nr", "n", "#", "number", "count"):
        if words[1] == "of":
            words = ["number", *words[1:]]
        elif is_plural(words[-1]):
            words = ["number", "of", *words[1:]]
    if len(words) > 1 and words[-1] in ("min", "max", "avg"):
        words = [words[-1], *words[:-1]]
    if len(words) > 1 and re.fullmatch(r"(?:19|20)\d\d", words[-1]) and words[-2] not in PREPOSITIONS:
        words = [words[-1], *words[:-1]]
    words = " ".join(SURE.get(word, word) for word in words).split()
    if len(words) == 2 and words[1] == "count" and words[0] not in MASS_NOUNS | {"head", "thread", "blood"}:
        words = ["number", "of", plural(words[0])]
    if words and words[-1] in _NUMBERED and words[0] not in ("has", "is"):
        words.append("number")
    if words and words[-1] == "email" and words[0] != "has":
        words.append("address")
    text = _PHRASAL.sub(r"\1-\2 ", " ".join(words))
    return _WHOLE_NAMES.get(text, text).split()
