"""Turn a condition's literal into the value that the linker would mark in the message."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from krpds.query.frame import Amount, Clause, Path, Records, Span, Value
from krpds.research.corpora.sql.catalogue import Catalogue
from krpds.research.corpora.sql.faults import Unsupported, Unusable
from krpds.research.corpora.sql.spans import Marker
from krpds.research.corpora.sql.statement import Op
from krpds.store.schema import Relation
from krpds.text.keys import key

_AT_AN_END = re.compile(r"\b(start|begin|end)(s|n?ing)?\b|prefix|suffix|开头|结尾|开始|首字", re.IGNORECASE)
_FIGURE = re.compile(r"-?\.?\d[\d,]*(?:\.\d+)?")
_SAME_COUNT: dict[Op, tuple[Op, int]] = {">": (">=", 1), ">=": (">", -1), "<": ("<=", -1), "<=": ("<", 1)}
_BOUNDS: dict[Op, re.Pattern[str]] = {  # round a number, which \0 stands for
    ">=": re.compile("(不[低少小]于|至少|最少|大于等于).{0,2}\0|\0.{0,2}以上"),
    "<=": re.compile("([不没未]有?(超过|[高多大]于)|至多|小于等于).?\0"),
    ">": re.compile("(超过|[高多大]于).?\0"),
    "<": re.compile("([低少小]于|不到|不足).?\0"),
}


@dataclass
class ClauseMaker:
    catalogue: Catalogue
    marker: Marker
    earlier: Sequence[Clause] = ()  # whose values need not be said again

    def on_value(self, owner: Path, relation: Relation, op: Op, literal: str) -> Clause:
        """`owner` leads to the record that has the relation."""
        path = (*owner, relation.name)
        if op in ("=", "!=") and literal.casefold() in ("", "null"):
            return Clause(path, "empty" if op == "=" else "filled")
        if op in ("contains", "lacks"):
            if "%" in literal and relation.type != "date":
                return self._on_words(owner if self.catalogue.is_name(relation) else path, op, literal)
            op, literal = "=" if op == "contains" else "!=", literal.strip("%")
        if op in ("=", "!=") and self.catalogue.is_name(relation):
            return self.on_name(owner, op, {relation: literal})
        cell = self.catalogue.cell(relation, literal)
        if relation.type == "number" and len(figures := _FIGURE.findall(literal)) == 1:
            return self._on_number(path, op, _number(figures[0]))
        if relation.type == "date":
            day = cell.date if cell and cell.date else literal[:10]
            if found := self.marker.period(day):
                return Clause(path, op, *found)
            return self._carried(path, op, None)
        if cell is None or op not in ("=", "!="):
            raise Unusable("a value that is not stored")
        if relation.type == "yes-no":
            return Clause(path, "true" if bool(cell.number) == (op == "=") else "false")
        return self._placed(path, op, cell.text, self.marker.text(literal))

    def on_name(self, path: Path, op: Op, parts: dict[Relation, str]) -> Clause:
        """The records whose name has all these parts."""
        found = [self.catalogue.labels(relation, text) for relation, text in parts.items()]
        labels = tuple(label for label in found[0] if all(label in others for others in found))
        if not labels:
            raise Unusable("a value that is not stored")
        span = self.marker.text(" ".join(parts.values()))
        return self._placed(path, op, Records(labels), span)

    def on_count(self, path: Path, op: Op, literal: str, of_figure: bool) -> Clause:
        """Either of `> 1` and `>= 2` may be what was said."""
        number = _number(literal)
        same, step = _SAME_COUNT.get(op, (op, 0))
        for said_op, said in ((op, number), (same, number + step)):
            if found := self.marker.amount(said):
                return Clause(path, self._as_said(said_op, found[1]), *found, of_figure=of_figure)
        return self._carried(path, op, Amount(number), of_figure)

    def on_figure(self, op: Op, literal: str) -> Clause:
        if found := self.marker.amount(_number(literal)):
            return Clause((), self._as_said(op, found[1]), *found, of_figure=True)
        return self._carried((), op, Amount(_number(literal)), of_figure=True)

    def _on_number(self, path: Path, op: Op, number: float) -> Clause:
        if found := self.marker.amount(number):
            return Clause(path, self._as_said(op, found[1]), *found)
        if number == 0 and op in ("=", ">"):
            return Clause(path, "zero" if op == "=" else "positive")
        return self._carried(path, op, Amount(number))

    def _as_said(self, op: Op, span: Span) -> Op:
        """Chase often has `>` for "at least", and sometimes `=` for "over"."""
        around = f"{self.marker.message[: span[0]]}\0{self.marker.message[span[1] :]}"
        said = next((said for said, words in _BOUNDS.items() if words.search(around)), op)
        if said[0] != op[0]:
            raise Unusable("a comparison that the words do not make")
        return said

    def _on_words(self, path: Path, op: Op, pattern: str) -> Clause:
        words = pattern.strip("% ")
        if _AT_AN_END.search(self.marker.message) and not pattern[0] == pattern[-1] == "%":
            raise Unsupported("the start or end of a text")
        if words.isascii() and len(key(words)) == 1:
            raise Unsupported("a letter inside a word")
        span = self.marker.text(words)
        return self._placed(path, op, self.marker.message[slice(*span)] if span else words, span)

    def _placed(self, path: Path, op: Op, value: Value, span: Span | None) -> Clause:
        return Clause(path, op, value, span) if span else self._carried(path, op, value)

    def _carried(self, path: Path, op: Op, value: Value | None, of_figure: bool = False) -> Clause:
        """With no value given, that of the earlier clause on the same relation."""
        for clause in self.earlier:
            if isinstance(value, Amount) and isinstance(clause.value, Amount):
                same = clause.value.number == value.number
            else:
                same = clause.value == value if value else (clause.path[-1:], clause.op) == (path[-1:], op)
            if same:
                op = clause.op if op[0] == clause.op[0] and op[0] in "<>" else op
                return Clause(path, op, clause.value, of_figure=of_figure)
        raise Unusable("a value that is not in the message")


def _number(literal: str) -> float:
    try:
        return float(literal.replace(",", ""))
    except ValueError:
        raise Unusable("text where a number belongs") from None
