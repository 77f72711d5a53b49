"""Turns that lean on the ones before."""

from dataclasses import replace

from krpds.plan import Language
from krpds.query.frame import Amount, Clause, Frame, Period, Records
from krpds.research.corpora.generated.markup import Line, Mark
from krpds.research.corpora.generated.parsed.answers import matching
from krpds.research.corpora.generated.parsed.filling import Piece, Question, fill
from krpds.research.corpora.generated.parsed.memory import Memory
from krpds.research.corpora.generated.parsed.openings import Openings, weighted
from krpds.research.corpora.generated.parsed.phrases import phrase
from krpds.research.corpora.generated.parsed.sample import Unfit
from krpds.store.records import Record
from krpds.text.keys import key

_MOVES = {"pronoun": 24, "attribute": 4, "swap": 13, "narrow": 13, "among": 20, "theirs": 9, "place": 20}
_MOVES |= {
    "other": 25,
    "both": 4,
    "flip": 10,
    "refigure": 5,
    "name_them": 10,
    "more": 16,
    "earlier": 10,
    "alike": 6,
}


class FollowUp:
    """Each move raises `Unfit` where the conversation gives it nothing to lean on."""

    def __init__(self, openings: Openings, memory: Memory, language: Language) -> None:
        self._openings, self._memory, self._language = openings, memory, language
        self._sample, self._random = openings.sample, openings.random

    def question(self) -> Question:
        memory = self._memory
        if memory.lost and memory.frame and not memory.frame.unplaced:
            raise Unfit
        move = "choice" if memory.namesakes else weighted(_MOVES, self._random)
        question: Question = getattr(self, f"_{'pronoun' if memory.lost else move}")()
        return question

    @property
    def _last(self) -> Frame:
        frame = self._memory.frame
        if not frame or not frame.kind or frame.act not in ("query", "suggest"):
            raise Unfit
        return frame

    @property
    def _search(self) -> Frame:
        """The last question, if it found its records by conditions."""
        frame = self._last
        if frame.unplaced or _is_named(frame):
            raise Unfit
        return frame

    def _ask(
        self, rule: str, kind: str, clause: Clause | None = None, letter: str = "S", mark: str = ""
    ) -> Question:
        given = {letter: self._sample.schema.follow(kind, clause.path)} if clause else {}
        line = self._openings.grammar.line(rule, kind, self._language, given)
        return self._filled(replace(line, parts=(*line.parts, Mark("", mark, ()))) if mark else line)

    def _filled(self, line: Line) -> Question:
        question = fill(line, self._memory, self._language, self._random)
        last, frame = self._memory.frame, question.frame
        if last and replace(frame, cues=()) == replace(last, cues=(), clauses=_unspanned(last)):
            raise Unfit
        return question

    def _pronoun(self) -> Question:
        """It means the last answer, unless the question or the pronoun suits only the subject."""
        memory, random = self._memory, self._random
        subject = memory.subjects[0] if memory.subjects and len(memory.subjects[0]) == 1 else ()
        answer = memory.answers if len(memory.answers) == 1 else ()
        role = (
            "answer"
            if answer and answer != subject and (not subject or random.random() < 0.65)
            else "subject"
        )
        meant = answer if role == "answer" else subject
        if memory.lost and memory.asked:
            kind = memory.asked.kind
        elif meant and (memory.answers or not memory.frame or _is_named(memory.frame)):
            kind = meant[0].kind
        else:
            raise Unfit
        sheet = self._sample.sheet_of(meant[0]) if meant and not memory.lost else self._sample.sheets[kind]
        rival, main = subject if role == "answer" else answer, sheet is self._sample.sheets[kind]
        bare = random.random() < 0.35
        if (
            not self._sample.scene.conversations
            and self._language == self._sample.scene.language
            and (random.random() < 0.7 or not main)
        ):
            question = self._filled(self._openings.paraphrases.referring(sheet, role))
        elif not main:
            raise Unfit
        else:
            has_hours = any(relation.is_hours for relation in self._sample.schema.kinds[kind].relations)
            rule = "bare_attribute" if bare else "its_attribute"
            question = self._ask(
                "its_hours" if has_hours and random.random() < 0.25 else rule, kind, mark=role
            )
        if rival and rival != meant and self._suits(question, rival[0]):
            told_apart = not bare and sheet.of_people != self._sample.sheet_of(rival[0]).of_people
            if not told_apart and (role == "subject" or bare):
                raise Unfit
        return question

    def _suits(self, question: Question, record: Record) -> bool:
        """Whether the question could as well be asked of this record."""
        asked = question.asked or question.frame
        paths = [*asked.select, *(clause.path for clause in asked.clauses if clause.path)]
        columns = [
            self._sample.column(self._sample.schema.follow(asked.kind, path)[0].relation) for path in paths
        ]
        theirs = {key(h) for c in self._sample.sheet_of(record).columns.values() for h in c.headings}
        return not paths or any(not c or theirs & set(map(key, c.headings)) for c in columns)

    def _earlier(self) -> Question:
        """The subject before the last, which "she" or "that book" singles out."""
        memory = self._memory
        if len(memory.subjects) < 2 or len(memory.subjects[1]) > 1:
            raise Unfit
        sheet = self._sample.sheets[kind := memory.subjects[1][0].kind]
        nearer = [self._sample.sheets[record.kind] for record in (*memory.subjects[0], *memory.answers)]
        if any(other is sheet or (other.of_people and sheet.of_people) for other in nearer):
            raise Unfit
        return self._ask("earlier_attribute", kind, mark="subject")

    def _alike(self) -> Question:
        """The records that share the value which was just given."""
        last = self._last
        if len(last.select) != 1:
            raise Unfit
        relation = self._sample.schema.follow(last.kind, last.select[0])[0].relation
        if relation.type not in ("text", "link") or relation.distinct > 0.8 * relation.filled:
            raise Unfit
        return self._ask("alike", last.kind, Clause(last.select[0]))

    def _attribute(self) -> Question:
        """Another column of the row that several keys picked out."""
        last = self._search
        if not last.select or last.aggregates or not last.clauses or last.order or last.yes_no:
            raise Unfit
        if any(step.startswith("~") for clause in last.clauses for step in clause.path):
            raise Unfit
        line = self._openings.grammar.line("bare_attribute", last.kind, self._language)
        question = self._filled(replace(line, flags=frozenset({"same"})))
        if {*question.frame.select} & {*last.select, *(clause.path for clause in last.clauses)}:
            raise Unfit
        return question

    def _swap(self) -> Question:
        last = self._last
        clauses = [c for c in last.clauses if c.value is not None and not c.of_figure and not _is_list(c)]
        if not clauses or (last.order and any(clause.alternative for clause in clauses)):
            raise Unfit
        clause = self._random.choice(clauses)
        route = self._sample.schema.follow(last.kind, clause.path)
        if clause.op == "open":
            return self._ask("swap_moment", last.kind, clause, "H")
        if isinstance(clause.value, Period) and len(route) == 1 and route[0].relation.type == "date":
            return self._ask("swap_when", last.kind, clause, "D")
        if isinstance(clause.value, Amount) and not route[-1].relation.is_year:
            if route[-1].targets or sum(
                isinstance(c.value, Amount) and c.path != clause.path for c in clauses
            ):
                raise Unfit
            return self._ask("swap_range", last.kind, clause, "N")
        alike = [c for c in clauses if isinstance(c.value, Records) and c.path != clause.path]
        if clause.op != "=" or (
            isinstance(clause.value, Records) and any(self._same_kind(c, clause) for c in alike)
        ):
            raise Unfit
        if self._random.random() < 0.15:  # for a name or a value that the data lacks
            given = {"S": self._sample.schema.follow(last.kind, clause.path)}
            line = self._openings.grammar.line("swap", last.kind, self._language, given)
            question = fill(
                line, self._memory, self._language, self._random, "value" if clause.path else "name"
            )
            if clause.path:
                return question
            frame = replace(question.frame, clauses=())
            return Question(question.pieces, frame, frame, lost=True)
        return self._ask("swap", last.kind, clause)

    def _same_kind(self, *clauses: Clause) -> bool:
        labels = {c.value.labels[0] for c in clauses if isinstance(c.value, Records) and c.value.labels}
        return len({record.kind for record in self._sample.records.values() if record.label in labels}) == 1

    def _narrow(self) -> Question:
        last = self._search
        if last.yes_no or len(matching(last, self._sample)) < 2:
            raise Unfit
        return self._added_to(self._ask("narrow", last.kind), last)

    def _added_to(self, question: Question, last: Frame) -> Question:
        old = {last.group, *last.select, *(clause.path for clause in last.clauses)}
        if any(clause.span and clause.path in old for clause in question.frame.clauses):
            raise Unfit
        return question

    def _among(self) -> Question:
        last, answers = self._last, self._memory.answers
        counted = last.aggregates == ("count",) and not last.select and last.group is None and last.clauses
        if len(answers) < 2 and not counted:
            raise Unfit
        kind = self._several(answers) if answers else last.kind
        line = self._openings.grammar.line("among", kind, self._language)
        asks = any(isinstance(part, Mark) and part.role == "count" for part in line.parts)
        question = self._filled(line if asks else replace(line, parts=(*line.parts, Mark("", "get", ()))))
        if (
            counted
            and question.frame.aggregates == ("count",)
            and len(question.frame.clauses) == len(last.clauses)
        ):
            raise Unfit
        return self._added_to(question, last)

    def _several(self, records: tuple[Record, ...]) -> str:
        """A column's values alone, each said once, are no list of records."""
        last = self._last
        nameless = not last.clauses or not self._sample.schema.kinds[last.kind].has_names
        if records and self._sample.sheet_of(records[0]) is not self._sample.sheets[records[0].kind]:
            raise Unfit
        if len(records) < 2 or (last.select and nameless and records[0].kind == last.kind):
            raise Unfit
        return records[0].kind

    def _theirs(self) -> Question:
        return self._ask("their_attribute", self._several(self._memory.answers), mark="answer")

    def _place(self) -> Question:
        return self._ask("place_attribute", self._several(self._memory.last_list))

    def _other(self) -> Question:
        kind = self._several(self._memory.listed)
        if [clause.path for clause in self._last.clauses if not clause.tested] != [()]:
            raise Unfit
        return self._ask("other_place", kind)

    def _both(self) -> Question:
        memory = self._memory
        pair = (
            memory.answers
            if len(memory.answers) == 2
            else tuple(s[0] for s in memory.subjects if len(s) == 1)
        )
        if len(memory.answers) != 2 and memory.answers != pair[:1]:
            raise Unfit
        return self._ask("both_attribute", self._several(pair))

    def _flip(self) -> Question:
        last = self._last
        if not isinstance(last.order, tuple) or not last.limit or not last.order:
            raise Unfit
        if self._sample.schema.follow(last.kind, last.order)[-1].relation.type != "number":
            raise Unfit
        return self._ask("flip" if last.descending else "flop", last.kind, Clause(last.order))

    def _refigure(self) -> Question:
        last = self._last
        if not last.select or not {*last.aggregates} & {"sum", "average"} or last.order:
            raise Unfit
        question = self._ask("swap_figure", last.kind)
        if (question.frame.select, question.frame.aggregates, question.frame.group) == (
            last.select,
            last.aggregates,
            last.group,
        ):
            raise Unfit
        return question

    def _name_them(self) -> Question:
        last = self._search
        counted = last.aggregates == ("count",) and not last.select and last.group is None
        if not counted and not (last.yes_no and not any(clause.tested for clause in last.clauses)):
            raise Unfit
        return self._ask("name_them", last.kind)

    def _more(self) -> Question:
        if len(self._memory.answers) < 7 or self._last.limit:
            raise Unfit
        return Question([Piece(phrase("more", self._language, self._random))], Frame("more"))

    def _choice(self) -> Question:
        """The answer to "which do you mean?", by a value that only one of the namesakes has."""
        last = self._last
        if self._memory.namesakes[0].kind != last.kind:
            raise Unfit
        question = self._added_to(self._ask("choice", last.kind), last)
        if len(matching(question.frame, self._sample)) != 1:
            raise Unfit
        return question


def _unspanned(frame: Frame) -> tuple[Clause, ...]:
    return tuple(replace(clause, span=None) for clause in frame.clauses)


def _is_named(frame: Frame) -> bool:
    """Whether the question's own records are given by name."""
    return any(not clause.path and clause.op == "=" for clause in frame.clauses)


def _is_list(clause: Clause) -> bool:
    return isinstance(clause.value, Records) and len(clause.value.labels) > 1
