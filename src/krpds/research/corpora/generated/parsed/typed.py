"""Names, numbers and dates as a user types them, each with the value that it stands for."""

import math
import re
from datetime import date, datetime, time, timedelta
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

from krpds.plan import Language
from krpds.query.frame import Amount, Period, Records, Value
from krpds.research.corpora.generated.markup import Slot
from krpds.research.corpora.generated.parsed.cells import TODAY, written
from krpds.research.corpora.generated.parsed.phrases import phrase, phrases
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.store.records import Record
from krpds.text.keys import has_han
from krpds.values import spoken

_NUMBER = re.compile(r"([^\w.]*)(\d[\d,]*(?:\.\d+)?)([万亿kM]?(?![a-zA-Z]))?([^\d:]*)")
_MONEY_WORDS = {"$": " dollars", "£": " pounds", "€": " euros"}


class Typed(NamedTuple):
    """`before` and `after` are typed with the value, but are no part of it."""

    text: str
    value: Value
    before: str = ""
    after: str = ""


def misspelt(word: str, random: Random) -> str:
    place = random.randrange(1, len(word) - 1)
    letter, rest = word[place], word[place + 1 :]
    slips = [rest, letter * 2 + rest, random.choice(ascii_lowercase) + rest, rest[0] + letter + rest[1:]]
    return word[:place] + random.choice(slips) if letter.isalpha() and rest[0].isalpha() else word


def typed_name(record: Record, sample: Sample, random: Random) -> Typed:
    name, chance = record.name, random.random()
    value = Records(sample.namesakes(record))
    if chance < 0.04 and len(name) > 7 and name.isascii() and not re.search(r"\d", name):
        return Typed(misspelt(name, random), value)
    if 0.04 <= chance < 0.2:
        words = name.removeprefix("The ").split()
        parts = (
            [name[:2], name[:-2], name[:3]] if has_han(name) else [words[0], words[-1], " ".join(words[:2])]
        )
        part = random.choice(parts)
        fitting = [other for other in sample.records.values() if part.lower() in other.name.lower()]
        telling = len(part) > 3 or (len(part) > 1 and has_han(part) and len(name) > 3)
        few = len(fitting) <= 3 and {other.kind for other in fitting} == {record.kind}
        if telling and few and record.kind in sample.graph.store.containing(part):
            return Typed(part, Records(tuple(other.label for other in fitting)))
    if 0.2 <= chance < 0.22:
        return Typed(name, value, *("“”" if has_han(name) else '""'))
    return Typed(name, value)


def inflected(value: str, random: Random) -> str:
    """Now and then a value is misspelt, or has another ending, as Canadian has."""
    if random.random() > 0.2 or not re.fullmatch(r"[A-Za-z ]*[A-Za-z]{4}[a-rt-z]", value):
        return value
    endings = ["s", *["n" if value[-1] == "a" else "ian"] * 2] if value[-1] != "y" else []
    return random.choice([misspelt(value, random), *(value + ending for ending in endings)])


def read_amount(text: str) -> Typed:
    found = spoken.amounts(text)
    if len(found) != 1:
        raise Unfit
    start, end, number, unit = found[0]
    return Typed(text[start:end], Amount(number, unit), text[:start], text[end:])


def read_period(text: str) -> Typed:
    found = spoken.periods(text, TODAY)
    if len(found) != 1:
        raise Unfit
    start, end, first, last = found[0]
    return Typed(text[start:end], Period(first, last), text[:start], text[end:])


def typed_moment(words: str, language: Language, random: Random) -> Typed:
    text = words or phrase("moments", language, random)
    found = spoken.moments(text, datetime.combine(TODAY, time(14)))
    if len(found) != 1:
        raise Unfit
    start, end, moment = found[0]
    return Typed(text[start:end], moment, text[:start], text[end:])


def typed_count(number: int, language: Language, random: Random) -> Typed:
    numerals = phrases(language)["numerals"]
    spelt = number < len(numerals) and random.random() < 0.3
    return Typed(numerals[number] if spelt else str(number), Amount(number))


def typed_number(stored: str, slot: Slot, language: Language, random: Random) -> Typed:
    """The stored number, or for a bound a round one that the stored number meets."""
    found = _NUMBER.fullmatch(stored)
    if not found:
        return read_amount(stored)
    sign, digits, scale, unit = found[1], found[2], found[3] or "", found[4]
    if slot.op not in ("=", "!="):
        digits = _bound(float(digits.replace(",", "")), "." in digits, slot.op, random)
    whole, chance = int(digits) if digits.isdigit() else 0, random.random()
    if whole >= 10_000 and not scale:
        digits = _shortened(whole, language) if chance < 0.35 else f"{whole:,}" if chance < 0.55 else digits
    elif 1 < whole <= 10 and chance < 0.12 and not sign and language == "en":
        digits = phrases(language)["numerals"][whole]
    chance = random.random()
    if (
        slot.form == "bare"
        or chance < 0.35
        or (unit and has_han(unit) != (language == "zh") and chance < 0.9)
    ):
        sign = unit = ""
    elif sign in _MONEY_WORDS and chance < 0.5 and language == "en":
        sign, unit = "", _MONEY_WORDS[sign]
    elif unit == "元" and chance < 0.5:
        unit = random.choice(["块", "块钱"])
    return read_amount(f"{sign}{digits}{scale}{unit}")


def _bound(number: float, fractional: bool, op: str, random: Random) -> str:
    step = 10.0 ** (math.floor(math.log10(number or 1)) - random.choice([0, 0, 1]))
    step = max(step, 0.1 if fractional else 1) * (5 if step >= 10 and number / step > 20 else 1)
    steps = math.floor(number / step) if op[0] == ">" else math.ceil(number / step)
    if math.isclose(steps * step, number) and len(op) == 1:
        steps += 1 if op == "<" else -1
    return f"{max(steps, 1) * step:.1f}".removesuffix(".0")


def _shortened(number: int, language: Language) -> str:
    sizes = (
        {10**8: "亿", 10**4: "万"} if language == "zh" else {10**9: " billion", 10**6: " million", 1000: "k"}
    )
    size = next(size for size in sizes if number >= size)
    return str(number) if number % (size // 10) else f"{number / size:g}{sizes[size]}"


def typed_year(year: int, slot: Slot, random: Random) -> Typed:
    year += {"<": 1, ">": -1}.get(slot.op[0], 0) * random.randint(len(slot.op) == 1, 3)
    return Typed(str(year), Amount(year))


def typed_date(iso: str, slot: Slot, language: Language, random: Random) -> Typed:
    if len(iso) < 10 or iso.startswith("-"):
        raise Unfit
    days = {"year": 366, "month": 45}.get(slot.form, random.randint(1, 40))
    day = date.fromisoformat(iso[:10]) + timedelta(
        days * {"<": 1, "<=": 1, "during": 1, ">": -1, ">=": -1}.get(slot.op, 0)
    )
    use = {"year": "typed_years", "month": "typed_months"}.get(slot.form, "typed_days")
    styles = [style for style in phrases(language)[use] if "%Y" in style or slot.op != "during"]
    return read_period(written(day, random.choice(styles)))
