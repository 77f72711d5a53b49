"""A draft as clauses, each with its terms and whom it is about; and what is found in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from krpds.linking.context import Mention
from krpds.query.result import Result
from krpds.query.tree import Query
from krpds.reply import Status
from krpds.store import Triple
from krpds.text.keys import HAN
from krpds.text.ranges import Span, blanked, within
from krpds.verification.cues import Words, cued, unexplained, words_of
from krpds.verification.focus import Focus, is_compared, unique
from krpds.verification.layout import Piece, pieces, without_emphasis
from krpds.verification.sense import HEDGE, PLURAL, PRONOUN, pattern
from krpds.verification.sheets import Sheets
from krpds.verification.terms import Term, find_terms

VALUE, NAME = "\0", "\1"  # stand for a term's characters in a scene's frame
Party = tuple[str, ...]  # the labels that one name may mean

_BREAK = re.compile(
    r"[,，;；、!！?？]|\s(?:and|but|or|while|whereas|though|although|so|versus|vs\.?|because)\s|\s[-–—]\s|—"
)
_JOIN = re.compile(
    r"\s*(?:(?P<comma>,)|,?\s*(?:and|n?or|&)\s|[、和与及跟或/]|以及|还有)\s*(?:the\s+)?", re.IGNORECASE
)
_PREDICATE = re.compile(r"\s*(?:['’]s\b|(?:is|are|was|were|has|have|(?!as\b)[a-z]+(?:s|ed))\b|[的是在有])")
_OBJECT = re.compile(
    r"(?:\b(?:by|is|was|are|to|near|from|with|includes?|in|at)|[是为有由在:：])\s*(?:(?:the|our|an?)\s+)?$"
)
_OPENS_QUESTION = pattern(r"wh\w+|how|do|did|does|is|are|would|shall|can")
_OWNER = re.compile(rf"\s*([{HAN}]{{2,12}}?)\s*的")
_RESPECTIVELY = pattern("respectively", "分别")


@dataclass
class Clause:
    start: int
    end: int
    piece: Piece
    lists: list[list[Term]]  # its terms; "A, B and C" are one list
    carried: list[Party] = field(default_factory=list)  # the subjects of what came before
    stranger: str = ""  # a subject that the data lacks
    is_explicit: bool = False  # a name in its sentence, a pronoun or a table says whom it is about
    is_hedged: bool = False  # it asks or supposes, and so claims nothing
    label: str = ""  # the heading of a table's cell

    @property
    def names(self) -> list[list[Term]]:
        return [terms for terms in self.lists if terms[0].records]

    @property
    def values(self) -> list[Term]:
        return [term for terms in self.lists for term in terms if not term.records]


@dataclass
class Finding:
    span: Span
    clause: Clause
    status: Status
    reason: str
    facts: Sequence[Triple] = ()
    swap: str | None = None  # what may stand in its very place
    is_firm: bool = True  # if not, the draft may mean something else, and does if it also has the true value
    subject: str = ""  # of which the data lacks something
    query: Query | None = None  # that computes the truth
    passage: str = ""  # the sentence of one that bears on it
    is_reply: bool = False  # the yes or no that opens the draft

    @property
    def is_fault(self) -> bool:
        return self.status in ("contradicted", "unsupported")


class Scene:
    def __init__(
        self,
        draft: str,
        mentions: Sequence[Mention],
        focus: Focus,
        sheets: Sheets,
        question: "Scene | None" = None,
        asking: bool = False,
    ) -> None:
        """With `asking`, the text is the user's question, read as if it were a statement."""
        self.draft, self.focus, self.sheets, self.asking = draft, focus, sheets, asking
        self.text = without_emphasis(draft.replace(VALUE, " ").replace(NAME, " "))
        self.terms = find_terms(draft, self.text, mentions, sheets, focus.subjects, focus.question)
        self.frame = blanked(self.text, (term.span for term in self.terms), VALUE)
        self.frame = blanked(self.frame, (term.span for term in self.terms if term.records), NAME)
        self.pieces = list(pieces(blanked(self.text, (term.span for term in self.terms), "X")))
        self.clauses = [clause for piece in self.pieces for clause in self._clauses(piece)]
        self.question = question
        self.results: dict[Query, Result | None] = {}
        self.findings: list[Finding] = []
        self._judged: set[Span] = set()
        self._follow_subjects()

    def typed(self, term: Term) -> str:
        return self.text[term.start : term.end]

    def said(self, clause: Clause) -> str:
        """A clause's own words, with its terms masked."""
        return f"{clause.label} {self.frame[clause.start : clause.end]}"

    def words(self, clause: Clause) -> Words:
        return words_of(self.said(clause))

    def around(self, clause: Clause, term: Term) -> tuple[str, str]:
        """The words between a term, or its list, and the values on either side."""
        own = next(terms for terms in clause.lists if term in terms)
        before, after = self.frame[clause.start : own[0].start], self.frame[own[-1].end : clause.end]
        return before.rpartition(VALUE)[2], after.partition(VALUE)[0]

    def extent(self, clause: Clause) -> Span:
        """A clause without the space and the stop around it."""
        text = self.text[clause.start : clause.end]
        start = clause.end - len(text.lstrip())
        return start, max(start, clause.start + len(text.rstrip(" .。")))

    def question_names(self, labels: Party) -> bool:
        return (
            any(not set(labels).isdisjoint(t.records) for t in self.question.terms)
            if self.question
            else False
        )

    def lead_in(self, clause: Clause) -> str:
        """The words of the clause before, if that is in the same sentence and has no value."""
        start = max(clause.piece.start, clause.start - 40)
        last = _BREAK.split(self.frame[start : clause.start].rstrip(",，:： "))[-1]
        return "" if VALUE in last else last

    def admit(self, clause: Clause, term: Term) -> None:
        """Take some plain words as a value."""
        clause.lists = sorted([*clause.lists, [term]])
        self.frame = blanked(self.frame, [term.span], VALUE)

    def add(self, finding: Finding, *used: Term) -> None:
        self.findings.append(finding)
        self._judged |= {finding.span, *(term.span for term in used)}

    def is_open(self, term: Term) -> bool:
        return term.span not in self._judged

    def is_object(self, clause: Clause, names: Sequence[Term]) -> bool:
        """Whether names are said of the subject before, as in "it was founded by X"."""
        before = self.frame[clause.start : names[0].start]
        links = [r for party in clause.carried[:1] for r in self.sheets.of(party[0]) if r.type == "link"]
        leads = PRONOUN.search(before) or cued(links, words_of(before))
        return is_compared(self.text, names[0].start) or bool(leads and _OBJECT.search(before))

    def owners(self, clause: Clause, term: Term | None = None) -> list[Party]:
        """Those of whom a value is said. It must hold of each."""
        named = [names for names in clause.names if not is_compared(self.text, names[0].start)]
        if clause.piece.role == "cell" and clause.carried:
            return clause.carried
        others = [label for names in named for name in names for label in name.records]
        if not named or self.is_object(clause, named[0]):
            if clause.carried[1:] and PLURAL.search(self.said(clause)):
                return clause.carried
            labels = unique([*(label for party in clause.carried for label in party), *others])
            return [labels] if labels else []
        main = named[0]
        for last, names in pairwise(named):  # "A $5 B $6"
            between = self.frame[last[-1].end : names[0].start]
            if term and names[0].start < term.start and VALUE in between and not _OBJECT.search(between):
                main, others = names, []
        listed = next((terms for terms in clause.lists if term in terms), [])
        if term and len(listed) == len(main) > 1:
            paired = _RESPECTIVELY.search(self.text, *clause.piece[:2])
            return [main[listed.index(term)].records] if paired else [unique(others)]
        return [name.records for name in main] if main[1:] else [unique([*main[0].records, *others])]

    def _clauses(self, piece: Piece) -> Iterator[Clause]:
        lists = self._lists(within(self.terms, piece.start, piece.end), piece)
        masked = blanked(
            self.frame[piece.start : piece.end],
            ((t[0].start - piece.start, t[-1].end - piece.start) for t in lists),
            VALUE,
        )
        marks = [(piece.start + m.start(), piece.start + m.end()) for m in _BREAK.finditer(masked)]
        question = masked[-1:] == "?" and _OPENS_QUESTION.match(masked)
        for (_, start), (end, _) in pairwise([(0, piece.start), *marks, (piece.end, 0)]):
            said = self.frame[start:end]
            if own := [terms for terms in lists if start <= terms[0].start < end] or any(
                map(str.isalnum, said)
            ):
                asks = question or self.frame[end : end + 1] in ("?", "？") or said.rstrip("。")[-1:] == "吗"
                hedged = piece.role == "signature" or (not self.asking and bool(asks or HEDGE.search(said)))
                yield Clause(start, end, piece, own if isinstance(own, list) else [], is_hedged=hedged)

    def _lists(self, terms: Sequence[Term], piece: Piece) -> list[list[Term]]:
        lists: list[list[Term]] = []
        for term in terms:
            last = lists[-1][-1] if lists else None
            join = (
                last
                and self._sort(last) == self._sort(term)
                and _JOIN.fullmatch(self.frame, last.end, term.start)
            )
            if join and len(lists) > 1 and term.records and _PREDICATE.match(self.frame, term.end, piece.end):
                join = None  # "A is near B and C is near D"
            if join and not (join["comma"] and term.figures):
                lists[-1].append(term)
            else:
                lists.append([term])
        return lists

    def _sort(self, term: Term) -> object:
        if term.records:
            return self.sheets.kind_of(term.records[0])
        return term.figures[0].kind if term.figures else "text"

    def _follow_subjects(self) -> None:
        carried: list[Party] = [self.focus.subjects] if self.focus.subjects else []
        stranger, named_in = "", None
        for clause, following in zip(self.clauses, [*self.clauses[1:], None], strict=False):
            if clause.piece.role == "cell":
                self._place_cell(clause, carried)
                continue
            clause.carried, said = carried, self.said(clause)
            if unknown := self._stranger(clause):
                stranger, named_in = unknown, clause.piece
            if clause.names and not (self.is_object(clause, clause.names[0]) and (carried or stranger)):
                stranger, named_in = "", clause.piece
            elif following and following.piece == clause.piece != named_in and not PRONOUN.search(said):
                ahead = [label for names in following.names[:1] for name in names for label in name.records]
                if ahead:  # "At $80, the tent is cheap"
                    clause.carried = [unique([*(label for party in carried for label in party), *ahead])]
            clause.stranger = stranger
            clause.is_explicit = named_in == clause.piece or PRONOUN.search(said) is not None
            if (row := self._row(clause)) is not None:
                carried = clause.carried = row
                clause.is_explicit, clause.stranger = True, ""
            elif clause.names:
                linked = PRONOUN.search(said) or not clause.values
                before = [label for party in carried for label in party if linked]
                carried = self.owners(clause)
                if len(carried) == 1:
                    graph, first = self.sheets.graph, carried[0][0]
                    near = (b for b in before if graph.between(b, first) or graph.between(first, b))
                    carried = [unique([*carried[0], *near])]

    def _row(self, clause: Clause) -> list[Party] | None:
        """The row with no name of its own that a clause's values tell apart, as "Kenya" and "1982" do."""
        for kind in (kind for kind in self.sheets.kinds.values() if kind.named_by[1:] and not kind.has_names):
            said = [*(self.question.terms if self.question else ()), *within(self.terms, 0, clause.end)[-20:]]
            parts, own = [], 0
            for column in kind.named_by:
                held = [
                    t
                    for t in said
                    if any(
                        (r.kind, r.name) == (kind.name, column)
                        for r in self.sheets.holders((t.values or t.records)[:1])
                    )
                ]
                here = [term for term in held if any(term in terms for terms in clause.lists)]
                if here[1:]:
                    return []
                parts, own = [*parts, *((t.values or t.records)[0] for t in held[-1:])], own + len(here)
            if (own or not clause.names) and self.sheets.kind_of(label := ", ".join(parts)) is kind:
                clause.lists = [terms for terms in clause.lists if not set(terms[0].records) & set(parts)]
                return [(label,)]
        return None

    def _stranger(self, clause: Clause) -> str:
        """The unknown name that a clause is about, if it is about one."""
        if clause.names or not clause.lists:
            return ""
        first = clause.lists[0][0]
        if first.is_strange and not _OBJECT.search(self.frame[clause.start : first.start]):
            return self.typed(first) if clause.lists[1:] or self.typed(first) in self.focus.question else ""
        owner = _OWNER.match(self.frame, clause.start, first.start)
        name = owner[1] if owner and not PRONOUN.search(owner[1]) else ""
        return name if len(unexplained(name, self.sheets.words)) and name in self.focus.question else ""

    def _place_cell(self, clause: Clause, carried: list[Party]) -> None:
        """Records may head the rows or the columns; with neither, the table is about the subject before."""
        piece = clause.piece
        first = piece.row[0]
        named = next((cell for cell in piece.row if NAME in self.frame[slice(*cell)]), None)
        sideways = NAME in self.frame[slice(*piece.heading)]
        by_row = sideways or (
            (not named or len(piece.row) == 2)
            and bool(words_of(self.frame[slice(*first)]) & self.sheets.words)
        )
        owner, label = (piece.heading, first) if by_row else (named or first, piece.heading)
        clause.label, clause.is_explicit = self.text[slice(*label)], True
        clause.is_hedged |= piece[:2] in (owner, label)
        if parties := [term.records for term in within(self.terms, *owner) if term.records]:
            clause.carried = parties[:1]
        elif by_row and len(piece.row) == 2:
            clause.carried = carried
        else:
            clause.stranger = self.text[slice(*owner)]
