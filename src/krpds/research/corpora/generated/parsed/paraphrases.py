"""Marked lines from a domain's own phrasings of its attributes."""

import re
from random import Random

from krpds.research.corpora.generated.markup import Line, read_parts
from krpds.research.corpora.generated.material import Kind, Material
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.research.corpora.generated.phrasing import Phraser
from krpds.research.corpora.generated.scene import Column, Sheet


class Paraphrases:
    def __init__(self, sample: Sample, material: Material, random: Random) -> None:
        self._sample, self._random = sample, random
        self._phraser = Phraser(material, sample.scene.language, random)

    def fresh(self, sheet: Sheet) -> Line:
        [move] = self._random.choices(
            [self._ask, self._two, self._chain, self._reverse, self._check, self._passage],
            [9, 3.5, 4, 3, 2, 1.5],
        )
        return move(sheet)

    def referring(self, sheet: Sheet, role: str) -> Line:
        """A question with a pronoun in place of the name."""
        column, text = self._some(sheet, "ask")
        text = self._phraser.with_pronoun(text, Kind(sheet.id, {}, sheet.of_people, [], []))
        return _line(sheet, f"{_marked(text, f'get {column.id}')}[]({role})")

    def _some(self, sheet: Sheet, use: str, other_than: Column | None = None) -> tuple[Column, str]:
        columns = [c for c in sheet.columns.values() if c.words.get(use) and c is not other_than]
        if not columns:
            raise Unfit
        weights = [1 if self._sample.heading(sheet.id, column) else 0.6 for column in columns]
        [column] = self._random.choices(columns, weights)
        return column, self._random.choice(column.words[use])

    def _ask(self, sheet: Sheet) -> Line:
        column, text = self._some(sheet, "ask")
        return _line(sheet, _marked(text, f"get {column.id}", e="{.}"))

    def _two(self, sheet: Sheet) -> Line:
        first, opening = self._some(sheet, "ask")
        second, closing = self._some(sheet, "ask", first)
        text = self._phraser.joined(opening, closing, Kind(sheet.id, {}, sheet.of_people, [], []))
        cut = len(opening.rstrip("?？。. "))
        return _line(
            sheet, _marked(text[:cut], f"get {first.id}", e="{.}") + _marked(text[cut:], f"get {second.id}")
        )

    def _chain(self, sheet: Sheet) -> Line:
        link, words = self._some(sheet, "phrases")
        if not link.target:
            raise Unfit
        if self._random.random() < 0.5:
            forms = ["the %s of {e}", "{e}'s %s"] if self._phraser.language == "en" else ["{e}的%s"]
            words = self._random.choice(forms) % self._random.choice(link.words["nouns"])
        column, text = self._some(self._sample.scene.sheets[link.target], "ask")
        return _line(sheet, _marked(text, f"get {link.id}.{column.id}", e=_marked(words, link.id, e="{.}")))

    def _reverse(self, sheet: Sheet) -> Line:
        column, text = self._some(sheet, "reverse")
        return _line(sheet, _marked(text, column.id, v=f"{{{column.id}}}"))

    def _check(self, sheet: Sheet) -> Line:
        column, text = self._some(sheet, "check")
        return _line(sheet, _marked(text, column.id, e="{.}", v=f"{{?{column.id}}}"), "yes")

    def _passage(self, sheet: Sheet) -> Line:
        column, text = self._some(sheet, "passage")
        if not self._sample.heading(sheet.id, column):
            raise Unfit
        return _line(sheet, text.replace("{e}", "{.}"), "describe")


def _marked(text: str, mark: str, **places: str) -> str:
    parts = re.split(r"\{(\w)\}", re.sub(r"[\[\]]", "", text))
    if set(parts[1::2]) != set(places) or len(parts) != 2 * len(places) + 1:
        raise Unfit
    return "".join(
        places[part] if n % 2 else f"[{part}]({mark})" * bool(part) for n, part in enumerate(parts)
    )


def _line(sheet: Sheet, text: str, *flags: str) -> Line:
    return Line(sheet.id, frozenset(flags), read_parts(text))
