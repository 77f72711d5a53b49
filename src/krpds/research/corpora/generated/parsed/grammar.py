"""Compose a marked line for any table, from the rules of en.toml and zh.toml.

`<a/b>` is a choice, and `<name>` one of a rule's alternatives; a table of people takes `name_person` where
there is one. `@flag` gives the line a flag. `$N` is the path to a column of some sort, which `_SORTS` lists,
and `%N` a word for that column. `$R` leads to several records, `$U` starts a term, and `$S` is given.
`%k` and `%ks` are words for the table, `%e` is a name, `%v` a value,
`%word` a word from the prose, `%part` one from a name, and `%plural` a value of `$W` with its plural.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from random import Random

from krpds.plan import Language
from krpds.query.paths import Route, end_of_term, routes
from krpds.research.corpora.generated.markup import Line, read_parts
from krpds.research.corpora.generated.parsed.layout import FOREIGN
from krpds.research.corpora.generated.parsed.phrases import expanded, phrases, with_signs
from krpds.research.corpora.generated.parsed.sample import Sample, Unfit
from krpds.research.corpora.generated.parsed.sources import plural
from krpds.research.corpora.generated.parsed.words import column_word, singular_noun, table_word, trimmed
from krpds.research.corpora.generated.scene import Column
from krpds.store.schema import Hop, Relation

_VARIABLE = re.compile(r"([$%])([A-Z])(?![A-Za-z])")
_WORD = re.compile(r"%(ks|k|e|v|word|part|plural)(?![a-z])")
_STARTS = re.compile(r"(?i)start|hire|开始|上任|入职|生效")
_ENDS = re.compile(r"(?i)(?<![a-z])end|leav|expir|结束|卸任|离职|到期")
_OWN_COLUMNS = ("with", "wish", "get")  # rules that choose their columns afresh each time
_THROUGH_LINKS = {
    "A": 0.15,
    "T": 0.3,
    "W": 0.2,
    "N": 0.12,
    "G": 0.2,
    "L": 0.35,
    "F": 0.1,
    "D": 0.08,
    "M": 0.1,
}


def _is_text(relation: Relation) -> bool:
    return relation.type == "text" and not relation.many and not relation.is_hours


def _repeats(relation: Relation) -> bool:
    return relation.distinct < 0.8 * relation.filled


def _is_word(relation: Relation) -> bool:
    """Whether its values say by themselves what they are."""
    return all(
        len(value) > 2 - (not value.isascii()) and not re.search(r"\d", value) for value in relation.samples
    )


_SORTS: dict[str, Callable[[Relation], bool]] = {
    "A": lambda r: True,
    "T": lambda r: _is_text(r) and _repeats(r),
    "W": lambda r: _is_text(r) and _repeats(r) and _is_word(r),
    "V": lambda r: _is_text(r) and not _repeats(r),
    "N": lambda r: r.type == "number" and not r.is_year and not r.role,
    "Q": lambda r: r.type == "number" and not r.is_year and not r.role,
    "D": lambda r: r.type == "date",
    "Y": lambda r: r.is_year,
    "F": lambda r: r.type == "yes-no",
    "E": lambda r: r.type != "yes-no",
    "L": lambda r: r.type == "link",
    "M": lambda r: r.type == "text" and r.many,
    "P": lambda r: r.type in ("passage", "text"),
    "H": lambda r: r.is_hours,
    "G": lambda r: (_is_text(r) or r.type == "link" or r.is_year) and _repeats(r),
}


class Grammar:
    def __init__(self, sample: Sample, random: Random) -> None:
        self._sample, self._random = sample, random
        self._options = cache(self._find_options)
        self._routes = cache(self._find_routes)

    def line(
        self, rule: str, kind: str, language: Language, given: Mapping[str, Route] | None = None
    ) -> Line:
        """`given` fixes the columns of some letters."""
        self._kind, self._language, self._taken = kind, language, list((given or {}).values())
        self._given = dict(given or {})
        return self.read(self._rule(rule, dict(self._given)), kind)

    def read(self, text: str, kind: str) -> Line:
        flags = frozenset(re.findall(r"(?:^|(?<= ))@(\w+) ", text))
        text = re.sub(r"(?:^|(?<= ))@\w+ ", "", with_signs(text))
        text = re.sub(r" (?=[,?:])", "", " ".join(text.split()))
        return Line(self._sample.sheets[kind].id, flags, read_parts(text))

    def _rule(self, name: str, chosen: dict[str, Route]) -> str:
        rules = phrases(self._language)
        personal = self._sample.sheets[self._kind].of_people and f"{name}_person" in rules
        for _ in range(8):
            text = self._random.choice(rules[f"{name}_person" if personal else name])
            if text and all(
                letter in chosen or self._options(self._kind, letter) for _, letter in _VARIABLE.findall(text)
            ):
                break
        else:
            raise Unfit
        chosen = dict(self._given) if name in _OWN_COLUMNS else chosen
        text = expanded(text, self._random, partial(self._rule, chosen=chosen))
        text = _VARIABLE.sub(lambda found: self._variable(found[1], found[2], chosen), text)
        return _WORD.sub(lambda found: self._word(found[1], chosen), text)

    def _variable(self, sign: str, letter: str, chosen: dict[str, Route]) -> str:
        if letter not in chosen:
            options = [route for route in self._options(self._kind, letter) if route not in self._taken]
            lengths = sorted({len(route) for route in options})
            if not lengths:
                raise Unfit
            while len(lengths) > 1 and self._random.random() < _THROUGH_LINKS.get(letter, 0):
                del lengths[0]
            if lengths[0] > 1 and self._random.random() < 0.4:
                raise Unfit
            chosen[letter] = self._random.choice([route for route in options if len(route) == lengths[0]])
            self._taken.append(chosen[letter])
        route = chosen[letter]
        return (".".join(self._sample.path(route)) or ".") if sign == "$" else self._route_words(route)

    def _find_routes(self, kind: str) -> list[Route]:
        sample = self._sample
        columns = {r: sample.column(r) for k in sample.schema.kinds.values() for r in k.relations}
        relations = [
            relation
            for relation, column in columns.items()
            if column and (not column.id.startswith(FOREIGN) or self._random.random() < 0.15)
        ]
        return [
            route for route in routes(kind, relations) if route and not sample.is_name(route[-1].relation)
        ]

    def _find_options(self, kind: str, letter: str) -> list[Route]:
        found = self._routes(kind)
        if letter == "R":
            return [
                r for r in found if len(r) == 1 and r[0].targets and r[0].to_many and self._is_plain(r[0])
            ]
        if letter == "U":
            return [route for route in found if len(route) == 1 and self._starts_term(route[0])]
        if letter not in _SORTS:
            return []
        return [
            route
            for route in found
            if _SORTS[letter](route[-1].relation)
            and self._column(route[-1]).prose == (letter == "P")
            and (len(route) == 1 or letter in _THROUGH_LINKS)
            and all(not hop.inverse or (letter in "TL" and self._is_plain(hop)) for hop in route[:-1])
            and not route[-1].inverse
            and (len(route) < 3 or route[0].relation is not route[1].relation)
            and (letter in "AEF" or self._column(route[-1]).values != ("<flag>",))
            and (letter in "TLM" or not any(hop.to_many for hop in route[:-1]))
            and (letter != "W" or len(self._sample.graph.store.holders(route[-1].relation.samples[0])) == 1)
            and (letter != "W" or len(route) == 1 or [r[-1] for r in found].count(route[-1]) == 1)
        ]

    def _starts_term(self, hop: Hop) -> bool:
        end = None if hop.inverse else end_of_term(hop.relation, self._sample.schema)
        if not end or not self._sample.column(end):
            return False
        first, last = (" ".join(self._column(one).headings) for one in (hop, Hop(end)))
        return bool(_STARTS.search(first) and _ENDS.search(last))

    def _is_plain(self, hop: Hop) -> bool:
        """Whether the other table's noun is enough to say which link is followed backwards."""
        relation = hop.relation
        rivals = [
            r for r in self._sample.schema.kinds[relation.kind].relations if r.targets == relation.targets
        ]
        returns = any(
            relation.kind in r.targets for r in self._sample.schema.kinds[relation.targets[0]].relations
        )
        return not hop.inverse or (len(rivals) == 1 and not returns)

    def _column(self, hop: Hop) -> Column:
        if not (column := self._sample.column(hop.relation)):
            raise Unfit
        return column

    def _route_words(self, route: Route) -> str:
        words = []
        for hop in route:
            sheet, column = self._sample.sheets[hop.relation.kind], self._column(hop)
            if hop.inverse:
                noun = table_word(sheet, self._language, self._random)
                words.append(singular_noun(noun) if len(route) > 1 else noun)
            else:
                heading = self._sample.heading(sheet.id, column)
                words.append(column_word(column, heading, self._language, self._random))
        if self._language == "en" and self._random.random() < 0.3:
            return " of the ".join(reversed(words))
        return self._random.choice(["的", "的", ""] if self._language == "zh" else ["'s ", " "]).join(words)

    def _word(self, name: str, chosen: dict[str, Route]) -> str:
        sample, random = self._sample, self._random
        if name in ("k", "ks"):
            noun = table_word(sample.sheets[self._kind], self._language, random)
            return singular_noun(noun) if name == "k" else noun
        row = random.choice(sample.rows[self._kind])
        if name == "e":
            return _clean(row.name)
        if name == "part":
            return _some_word(row.name if sample.sheets[self._kind].names else "", random)
        letter = "P" if name == "word" else "W"
        self._variable("$", letter, chosen)
        if not (cells := sample.ends(row, chosen[letter])):
            raise Unfit
        if name == "plural":
            if not cells[0].text.islower() or not re.fullmatch(r"[a-z ]+[^dgsy]", cells[0].text):
                raise Unfit
            return f"{cells[0].text}: {plural(cells[0].text)}"
        return _some_word(cells[0].text, random) if name == "word" else _clean(cells[0].text)


def _clean(text: str) -> str:
    return re.sub(r"[\[\]{}<>$%@]", "", text)


def _some_word(text: str, random: Random) -> str:
    words = [
        word for word in re.findall(r"[A-Za-z]{4,}|[\u4e00-\u9fff]{2}", text) if trimmed(word)[1] == word
    ]
    if not words:
        raise Unfit
    return str(random.choice(words))
