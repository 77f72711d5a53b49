"""Invent the names and cells of a scene's rows."""

import re
from datetime import date, timedelta
from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.material import Material
from krpds.research.corpora.generated.naming import Namer
from krpds.research.corpora.generated.parsed.phrases import phrase, phrases
from krpds.research.corpora.generated.scene import Column, Sheet
from krpds.text.keys import has_han

TODAY = date(2025, 6, 18)  # what "last month" and "tomorrow" are counted from
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS_FROM_TODAY = {"date": (-1500, 0), "future date": (-20, 400), "any date": (-400, 300)}
_PATTERN = re.compile(r"[\[#@<]")


def written(day: date, style: str) -> str:
    """As `strftime` would in English, with %D and %M for a day and a month that have no leading zero."""
    month = _MONTHS[day.month - 1]
    parts = {"Y": day.year, "m": f"{day.month:02}", "d": f"{day.day:02}", "M": day.month, "D": day.day}
    return re.sub(r"%(\w)", lambda found: str({**parts, "B": month, "b": month[:3]}[found[1]]), style)


class Inventor:
    """Dates and flags keep to one style, and cities to a few."""

    def __init__(self, material: Material, language: Language, random: Random) -> None:
        self._random, self._language = random, language
        self._namer = Namer(material, language, random)
        self._latin = Namer(material, "en", random)
        self._date_style = phrase("date_styles", language, random)
        self._flags = phrase("flags", language, random).split(",")
        real = random.random() < 0.6
        self._all_cities = phrases(language)["real_cities"] if real else material.talk[language]["cities"]
        self._cities = random.sample(self._all_cities, random.randint(3, 7))
        self._first_year = random.choice([1980, 1995, 2005, 2012, 2016, 2018, 2019, 2020])

    def names(self, sheet: Sheet, count: int) -> list[str]:
        given = self._random.sample(sheet.names, len(sheet.names))
        if all(map(_PATTERN.search, given)):
            return list(dict.fromkeys(self.filled(self._random.choice(given)) for _ in range(count)))
        more = (self.new_name(sheet) for _ in range(min(count - len(given), len(given))))
        return list(dict.fromkeys([*map(self.filled, given[:count]), *more]))

    def new_name(self, sheet: Sheet) -> str:
        """One like the sheet's own."""
        name, word = self._random.choice(sheet.names), self._namer.word()
        if _PATTERN.search(name):
            return self.filled(name)
        if re.search(r"\d", name):
            return self._namer.renumbered(name)
        if has_han(name):
            return word + (name[2:] if len(name) > 3 else name[-1:])
        return re.sub(r"(?!The\b)\b[A-Za-z]{3,}", word, name, count=1)

    def cell(self, column: Column, yearly: bool = False) -> list[str]:
        """`yearly` keeps to a few years, as a table of statistics does."""
        random, values = self._random, column.values
        if column.prose:
            sentences = random.sample(values, min(len(values), random.randint(1, 3)))
            return [("" if self._language == "zh" else " ").join(map(self.filled, sentences))]
        if yearly and values == ("<year>",):
            return [str(self._first_year + random.randrange(5))]
        count = random.randint(1, 4) if column.many else 1
        return list(dict.fromkeys(self.filled(random.choice(values)) for _ in range(count)))

    def stray_value(self, column: Column) -> str:
        """One that the column might have had."""
        if column.values == ("<city>",):
            return self._random.choice(self._all_cities)
        return self.filled(self._random.choice(column.values))

    def filled(self, pattern: str) -> str:
        if not _PATTERN.search(pattern):
            return pattern
        return self._namer.value(re.sub(r"<([a-z ]+)>", lambda found: self._placed(found[1]), pattern))

    def _placed(self, name: str) -> str:
        random, chinese = self._random, self._language == "zh"
        match name:
            case "date" | "future date" | "any date":
                return written(TODAY + timedelta(random.randint(*_DAYS_FROM_TODAY[name])), self._date_style)
            case "year":
                return str(random.randint(self._first_year - 25, 2024))
            case "time":
                return f"{random.randint(6, 22):02}:{random.randrange(0, 60, 5):02}"
            case "hours":
                return phrase("hours", self._language, random)
            case "flag":
                return random.choice(self._flags)
            case "city":
                return random.choice(self._cities)
            case "phone":
                return "010-5555####" if chinese else "020 7946 0###"
            case "email":
                return f"{self._latin.word().lower()}[1-99]<at>example.com"
            case "url":
                return f"https://{self._latin.word().lower()}.example.org"
            case "address":
                street = random.choice(["Road", "Street", "Lane", "Avenue"])
                return "<word>路[1-300]号" if chinese else f"[1-300] <word> {street}"
        return f"<{name}>"
