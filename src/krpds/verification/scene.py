"""A draft as clauses, each with its terms and whom it is about."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from krpds.linking.context import Mention
from krpds.query.result import Result
from krpds.query.tree import Query
from krpds.text.keys import HAN
from krpds.text.ranges import Span, blanked, within
from krpds.verification.cues import Words, cued, unexplained, words_of
from krpds.verification.findings import Clause, Finding, Party
from krpds.verification.focus import Focus, is_compared, unique
from krpds.verification.layout import Piece, pieces, without_emphasis
from krpds.verification.naming import MOST_NAMES
from krpds.verification.rows import rows_meant
from krpds.verification.sense import HEDGE, PLURAL, PRONOUN, is_denial, pattern
from krpds.verification.terms import Term, find_terms

VALUE, NAME = "\0", "\1"  # stand for a term's characters in a scene's frame

_BREAK = re.compile(
    r"[,，;；、!！?？—]|(?<=\bNo)\.(?= [^\0])|"
    r"\s(?:and|but|or|while|whereas|though|although|so|versus|vs\.?|because|[-–])\s"
)
_COLON = re.compile(r"(?i)[:：](?=\s*(?:(?:the\s+)?\x01|\0+、))")  # before a name or a list
_JOIN = re.compile(r"(?i)\s*(?:(?P<comma>,)|,?\s*(?:and|n?or|&)\s|[、和与及跟或/]|以及|还有)\s*(?:the\s+)?")
_PREDICATE = re.compile(r"\s*(?:['’]s\b|(?:are|were|have|(?!as\b)[a-z]+(?:s|ed))\b|[的是在有])")
_OBJECT = re.compile(
    r"(?:\b(?:by|is|was|are|to|near|from|with|includes?|in|at)|[是为有由在:：])\s*(?:(?:the|our|an?)\s+)?$"
)
_OF_A_CLASS = pattern(
    r"(?:none|most|some|many) of (?:the|our)|(?:other|most|many) [a-z]+s|the (?:others?|rest)",
    "其[他它余]|别的|大多数",
)
_WORD = re.compile(r"(?<![*_《“\"])[A-Za-z]+")
_THEN_IT = re.compile(r"\s+(?:it|he|she|they)\b")
_OPENS_QUESTION = pattern(r"wh\w+|how|do|did|does|is|are|would|shall|can")
_OWNER = re.compile(rf"\s*([{HAN}]{{2,12}}?)\s*的")


def labels_of(lists: Iterable[Sequence[Term]]) -> list[str]:
    return [label for terms in lists for term in terms for label in term.records]


class Scene:
    """`question` is the scene of the user's last message, which is read with `asking`, as a statement."""

    def __init__(
        self, draft: str, mentions: Sequence[Mention], focus: Focus, question: "Scene | None", asking: bool
    ) -> None:
        self.draft, self.focus, self.sheets = draft, focus, focus.sheets
        self.question, self.asking = question, asking
        self.text = without_emphasis(re.sub("[\0-\4]", " ", draft))
        self.terms = find_terms(draft, self.text, mentions, self.sheets, focus.subjects, focus.question)
        spans = [term.span for term in self.terms]
        self.frame = blanked(
            blanked(self.text, spans, VALUE), (t.span for t in self.terms if t.records), NAME
        )
        self.clauses = [c for piece in pieces(blanked(self.text, spans, "X")) for c in self._clauses(piece)]
        self.asked_names = set(labels_of([question.terms])) if question else set()
        self.results: dict[Query, Result | None] = {}
        self.findings: list[Finding] = []
        self._judged: set[Span] = set()
        self._follow_subjects()

    def said(self, clause: Clause) -> str:
        """A clause's own words, with its terms masked."""
        return f"{clause.label} {self.frame[clause.start : clause.end]}"

    def words(self, clause: Clause) -> Words:
        return words_of(self.said(clause))

    def around(self, clause: Clause, term: Term) -> tuple[str, str]:
        """The words between a term, or its list, and the values on either side."""
        own = next((terms for terms in clause.lists if term in terms), [term])
        before, after = self.frame[clause.start : own[0].start], self.frame[own[-1].end : clause.end]
        return before.rpartition(VALUE)[2], after.partition(VALUE)[0]

    def extent(self, clause: Clause) -> Span:
        """A clause without the space and the stop around it."""
        text = self.text[clause.start : clause.end]
        start = clause.end - len(text.lstrip())
        return start, max(start, clause.start + len(text.rstrip(" .。")))

    def add(self, finding: Finding, *used: Term) -> None:
        self.findings.append(finding)
        self._judged |= {finding.span, *(term.span for term in used)}

    def is_open(self, term: Term) -> bool:
        return term.span not in self._judged

    def owners(self, clause: Clause, term: Term | None = None) -> list[Party]:
        """Those of whom a value is said. It must hold of each."""
        named = [names for names in clause.names if not is_compared(self.text, names[0].start)]
        others = labels_of(named)
        if clause.piece.role == "cell" and clause.carried:
            return clause.carried
        if not named or self._is_object(clause, named[0]):
            if clause.carried[1:] and PLURAL.search(self.said(clause)):
                return clause.carried
            return list(filter(None, [unique(chain(*clause.carried, others))]))
        main = named[0]
        for last, names in pairwise(named):  # "A $5 B $6"
            between = self.frame[last[-1].end : names[0].start]
            if term and names[0].start < term.start and VALUE in between and not _OBJECT.search(between):
                main, others = names, []
        listed = next((terms for terms in clause.lists if term in terms), [])
        if term and len(listed) == len(main) > 1:
            paired = re.search("respectively|分别", self.text[clause.piece.start : clause.piece.end])
            return [main[listed.index(term)].records] if paired else [unique(labels_of([main]))]
        if term and _THEN_IT.match(self.frame, main[-1].end, term.start):  # "Tonight it starts at 8"
            others = [*others, *chain(*clause.carried)]
        return [name.records for name in main] if main[1:] else [unique([*main[0].records, *others])]

    def _is_object(self, clause: Clause, names: Sequence[Term]) -> bool:
        """Whether names are said of the subject before, as in "it was founded by X"."""
        before = self.frame[clause.start : names[0].start]
        links = [r for party in clause.carried[:1] for r in self.sheets.of(party[0]) if r.type == "link"]
        leads = _OBJECT.search(before) and (PRONOUN.search(before) or cued(links, words_of(before)))
        return is_compared(self.text, names[0].start) or bool(leads)

    def _clauses(self, piece: Piece) -> Iterator[Clause]:
        lists, first = self._lists(within(self.terms, piece.start, piece.end), piece), piece.start
        listed = ((terms[0].start - first, terms[-1].end - first) for terms in lists)
        masked = blanked(self.frame[first : piece.end], listed, VALUE)
        marks = [(first + mark.start(), first + mark.end()) for mark in _BREAK.finditer(masked)]
        marks = [
            m for m in marks if self.frame[slice(*m)] != " or " or not is_denial(self.frame[first : m[0]])
        ]
        for colon in _COLON.finditer(self.frame, first, piece.end):  # unless a mere label stands before it
            lead = self.frame[
                max([first, *(end for _, end in marks if end <= colon.start())]) : colon.start()
            ]
            marks += [colon.span()] if VALUE in lead or is_denial(lead) else []
        question, doubted = masked[-1:] == "?" and _OPENS_QUESTION.match(masked), False
        for (_, start), (end, _) in pairwise([(0, first), *sorted(marks), (piece.end, 0)]):
            said, own = self.frame[start:end], [terms for terms in lists if start <= terms[0].start < end]
            asks = question or self.frame[end : end + 1] in ("?", "？") or said.rstrip("。")[-1:] == "吗"
            hedged = not self.asking and bool(asks or doubted or HEDGE.search(said))
            goes_on = self.frame.startswith(("、", " and whose "), end)
            doubted = goes_on and (hedged or is_denial(said))  # it covers a whole list
            if own or piece.role == "cell" or any(map(str.isalnum, said)):
                is_vague = any(len(term.records) == MOST_NAMES for terms in own for term in terms)
                yield Clause(start, end, piece, own, hedged or is_vague or piece.role == "signature")

    def _lists(self, terms: Sequence[Term], piece: Piece) -> list[list[Term]]:
        def sort(term: Term) -> tuple[str, ...]:
            return *map(self.sheets.kind_of, term.records[:1]), *(f.kind for f in term.figures[:1])

        lists = [[term] for term in terms[:1]]
        for last, term in pairwise(terms):
            join = _JOIN.fullmatch(self.frame, last.end, term.start) if sort(last) == sort(term) else None
            opens = lists[1:] and term.records and _PREDICATE.match(self.frame, term.end, piece.end)
            if join and not opens and not (join["comma"] and term.figures):  # "A is near B and C is near D"
                lists[-1].append(term)
            else:
                lists.append([term])
        return lists

    def _follow_subjects(self) -> None:
        carried: list[Party] = [self.focus.subjects] if self.focus.subjects else []
        stranger, named_in, between = "", None, self.sheets.graph.between
        for clause, following in zip(self.clauses, [*self.clauses[1:], None], strict=False):
            if clause.piece.role == "cell":
                self._place_cell(clause, carried)
                continue
            clause.carried, pronoun = carried, bool(PRONOUN.search(self.said(clause)))
            if _OF_A_CLASS.search(self.said(clause)) and not clause.names:
                clause.carried = []
            if unknown := self._stranger(clause):
                stranger, named_in = unknown, clause.piece
            if clause.names and not (self._is_object(clause, clause.names[0]) and (carried or stranger)):
                stranger, named_in = "", clause.piece
            elif (
                following and following.names and following.piece == clause.piece != named_in and not pronoun
            ):
                clause.carried = [unique(chain(*carried, labels_of(following.names[:1])))]  # "At $80, X is"
            clause.stranger, clause.is_explicit = stranger, named_in == clause.piece or pronoun
            if self._place_row(clause, within(self.terms, clause.piece.start, clause.piece.end)):
                carried, stranger = clause.carried, ""
            elif any(len(names[0].records) == MOST_NAMES for names in clause.names):
                carried = []
            elif clause.names:
                before, carried = chain(*carried) if pronoun or not clause.values else (), self.owners(clause)
                if len(carried) == 1:
                    first, name = carried[0][0], clause.names[0][0]
                    is_word = not clause.values and _WORD.fullmatch(
                        self.draft, name.start, name.end
                    )  # "Enjoy"
                    linked = (b for b in before if is_word or between(b, first) or between(first, b))
                    carried = [unique([*carried[0], *linked])]

    def _place_row(self, clause: Clause, beside: Sequence[Term]) -> bool:
        """Whether the clause is about rows with no name. Their keys then count as a name does."""
        own, earlier = list(chain(*clause.lists)), within(self.terms, 0, clause.start)[-20:]
        before = [[term] for term in reversed(earlier) if term.start >= clause.piece.start]
        beside = [term for term in beside if not is_compared(self.text, term.start)]
        around = [*before, beside, *([term] for term in reversed(earlier) if clause.piece.role != "cell")]
        rows = rows_meant(self.sheets, own, [*around, self.question.terms if self.question else ()])
        if not rows or (clause.names and not rows.keys):
            return False
        stored = tuple(filter(self.sheets.kind_of, rows.labels))
        clause.carried, clause.stranger = ([stored], "") if stored else ([], rows.labels[0])
        clause.keys, clause.is_explicit = rows.keys, NAME in self.said(clause) or bool(rows.keys or before)
        clause.lists = [terms for terms in clause.lists if terms[0] not in rows.keys]
        self.frame = blanked(self.frame, (term.span for term in rows.keys), NAME)
        return True

    def _stranger(self, clause: Clause) -> str:
        """The unknown name that a clause is about, if it is about one."""
        if clause.names or not clause.lists:
            return ""
        first, question = clause.lists[0][0], self.focus.question
        if first.is_strange and not _OBJECT.search(self.frame[clause.start : first.start]):
            name = self.text[first.start : first.end]
            return name if clause.lists[1:] or name.lower() in question.lower() else ""
        owner = _OWNER.match(self.frame, clause.start, first.start)
        name = owner[1] if owner and not PRONOUN.search(owner[1]) else ""
        return name if name in question and unexplained(name, self.sheets.words) else ""

    def _place_cell(self, clause: Clause, carried: list[Party]) -> None:
        """Records may head the rows or the columns; with neither, the table is about the subject before."""
        piece, first = clause.piece, clause.piece.row[0]
        named = next((cell for cell in piece.row if NAME in self.frame[slice(*cell)]), None)
        is_field = words_of(self.frame[slice(*first)]) & self.sheets.words and not (named and piece.row[2:])
        by_row = NAME in self.frame[slice(*piece.heading)] or is_field
        owner, label = (piece.heading, first) if by_row else (named or first, piece.heading)
        clause.label, clause.is_explicit = self.text[slice(*label)], True
        clause.is_hedged |= piece[:2] in (owner, label)
        parties = [term.records for term in within(self.terms, *owner) if term.records]
        clause.carried = parties[:1] or (carried if by_row and not piece.row[2:] else [])
        clause.stranger = "" if clause.carried else self.text[slice(*owner)]
        beside = [term for cell in (piece.heading, *piece.row) for term in within(self.terms, *cell)]
        if not parties and self._place_row(clause, beside):
            by_column = rows_meant(self.sheets, within(self.terms, *piece.heading), [self.terms])
            clause.label = self.text[slice(*(first if by_column and by_column.keys else piece.heading))]
            clause.is_explicit = True
