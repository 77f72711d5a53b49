"""Say truly why a message gets no answer."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from rapidfuzz.distance import OSA, Indel

from krpds.conversation.doubts import other_number
from krpds.conversation.offering import mentioning, of_a_like_sort
from krpds.linking.marks import PARTICLES, Mark
from krpds.linking.mentions import MentionFinder
from krpds.linking.sorts import Sorts
from krpds.plan import Language
from krpds.query.following import subject_of, unanswered
from krpds.query.frame import Clause, Frame, Records, Span, naming
from krpds.query.parser.reading import Reader
from krpds.query.state import ABSENT, State
from krpds.reply import Reply
from krpds.store.records import Store
from krpds.store.schema import Kind, Relation
from krpds.text.keys import HAN, has_han, key, relation_words
from krpds.text.tokens import unit_spans, units
from krpds.wording import phrases_replies as replies
from krpds.wording import refusals
from krpds.wording.english.grammar import readable
from krpds.wording.phrases import assemble

_MOST_NEAR = 3
_LONGEST_NAME = 4  # units
_NEAR_NAME = 0.6  # how like a name the words around a part of it must be, for it to be offered
_ROOT = 5  # letters, from which a word counts as the same in a compound or with a slip
_WORD = re.compile(rf"[^\W{HAN}]+")


class Decliner:
    def __init__(self, store: Store, finder: MentionFinder, sorts: Sorts) -> None:
        self._store, self._finder, self._sorts = store, finder, sorts

    def declined(
        self, frame: Frame, reader: Reader, state: State, language: Language, today: date
    ) -> tuple[Reply, State]:
        """The state holds what is offered in place of what the data lacks."""
        text, after = reader.page.inputs.text, replace(unanswered(state, frame), choices=())
        if (subject_of(frame) == ABSENT and not frame.unplaced) or not frame.kind:
            reply = refusals.unknown_name(state.lacked, [], language) if state.lacked else _nothing(language)
            return reply, replace(after, lacked=state.lacked)
        if (labels := _candidates(frame, state)) is not None:
            waiting = replace(state, pending=text, listed=labels, readings=())
            return refusals.which_record(labels, language), waiting
        quote = quotable(text, frame.unplaced, [(mark.start, mark.end) for mark in reader.page.marks])
        if subject_of(frame) == ABSENT:
            return refusals.unusable([quote] if quote else [], language), after
        reply, offered = self._instead(frame, reader, quote, language, today)
        if not frame.select and len(unit_spans(text)) == 1 and text.islower():  # an exclamation, perhaps
            return reply, state
        # A wish is no thing, so "it" is what was offered, or has to be asked.
        if frame.act == "suggest" or (offered and not frame.select):
            after = replace(after, subjects=(Records(tuple(offered)),) if len(offered) == 1 else ())
        lacked = quote if len(unit_spans(quote)) <= _LONGEST_NAME else ""
        return reply, replace(after, choices=tuple(offered), readings=(*offered.values(),), lacked=lacked)

    def _instead(
        self, frame: Frame, reader: Reader, quote: str, language: Language, today: date
    ) -> tuple[Reply, dict[str, Frame]]:
        """The refusal, and the records that it offers."""
        text = reader.page.inputs.text
        words = [text[start:end] for start, end in frame.unplaced] or [text]
        years = other_number(list(self._store.schema.kinds[frame.kind].relations), reader)
        if years and years[0] not in years[1] and any(years[0] in word for word in words):
            return refusals.no_year(*years, language), {}
        name, offered = _near_names(frame, text, self._store, self._finder)
        if offered:
            return refusals.unknown_name(name, list(offered), language), offered
        store = self._store
        if quote and (offered := mentioning(quote, frame, store, today)):
            return refusals.mentioned(quote, list(offered), language), offered
        if frame.act != "suggest":
            return _why(frame, text, quote, store, language), {}
        unknown = quote if quote and not store.containing(quote) else ""
        for words_read in _sought(frame, reader.page.marks):
            if offered := mentioning(words_read, replace(frame, clauses=()), store, today):
                return refusals.mentioned(words_read, list(offered), language, unknown), offered
        if unknown:
            offered = of_a_like_sort(quote, frame, store, self._sorts, today)
            return refusals.no_wish(quote, list(offered), language), offered
        return _why(frame, text, quote, store, language), {}


def _sought(frame: Frame, marks: Sequence[Mark]) -> list[str]:
    """Phrases of a wish that stand in some text, the longest first, if it has no other condition."""
    if any(clause.op != "contains" for clause in frame.clauses):
        return []
    spans = {clause.span for clause in frame.clauses}
    found = [m.text for m in marks if (m.start, m.end) in spans or unit_spans(m.text)[1 + has_han(m.text) :]]
    return sorted(found, key=len, reverse=True)


def _candidates(frame: Frame, state: State) -> tuple[str, ...] | None:
    """The records to choose among, perhaps none, if the question has yet to be told whose it is."""
    if frame.unplaced:
        return None
    if frame.missing and not frame.computes and all(clause.tested for clause in frame.clauses):
        return state.listed
    named = [c.value.labels for c in frame.clauses if c.span and isinstance(c.value, Records)]
    return named[0] if frame.select and len(named) == 1 and 1 < len(named[0]) <= _MOST_NEAR else None


def _why(frame: Frame, text: str, quote: str, store: Store, language: Language) -> Reply:
    words = [text[start:end] for start, end in frame.unplaced]
    schema, subject = store.schema, subject_of(frame)
    named = subject.labels[0] if subject and len(subject.labels) == 1 else ""
    record = store.labelled(named)
    kind = record.kind if record and frame.missing else frame.kind
    near = near_relation(" ".join(words), schema.kinds[kind])
    if near and quote and units(quote) in _names_of(near):
        return refusals.misread(quote, language)
    if words and frame.select and not (frame.clauses or frame.missing or frame.aggregates):
        return refusals.unknown_name(quote, [], language)
    if frame.missing and (frame.clauses or frame.aggregates or frame.order):
        held = {hop.relation for hop in store.hops_of(record.id) if not hop.inverse} if record else None
        return refusals.no_relation(schema, kind, quote, language, named, near, held)
    return refusals.unusable([quote] if quote else [], language, near) if words else _nothing(language)


def quotable(text: str, spans: Sequence[Span], marks: Sequence[Span] = ()) -> str:
    """The one phrase that these spans make, or else the one name among them. Scraps are not quoted."""
    words = [word.span() for word in _WORD.finditer(text)]
    phrases: list[Span] = []
    for start, end in sorted(spans):
        start = next((first for first, last in words if first < start < last), start)
        end = next((last for first, last in words if first < end < last), end)
        if phrases and not (
            units(gap := text[phrases[-1][1] : start]) or has_han(gap) or {*gap} & {*"，。？！.?!"}
        ):
            start = phrases.pop()[0]
        phrases.append((start, end))
    quotes = [
        "" if _is_scrap(text, phrase, marks) else text[slice(*phrase)].rstrip(PARTICLES) for phrase in phrases
    ]
    if quotes[1:]:
        quotes = [quote for quote in quotes if re.match("[A-Z]", quote) and re.search(r"\d| [A-Z]", quote)]
    return quotes[0] if len(quotes) == 1 else ""


def _is_scrap(text: str, span: Span, marks: Sequence[Span]) -> bool:
    """Chinese has no spaces, so a lone character, or an edge inside a known name, shows a word cut in two."""
    start, end = span
    cuts = any(first < start < last < end or start < first < end < last for first, last in marks)
    return has_han(text[start:end]) and (end - start == 1 or cuts)


def near_relation(words: str, kind: Kind) -> Relation | None:
    """The one column whose heading has most of these words. A column of one value tells nothing."""
    asked = {unit for unit in units(words) if len(unit) > 1 and not unit.isdigit()}

    def shared(relation: Relation) -> int:
        own = frozenset().union(*_names_of(relation))
        return sum(any(_is_same(word, other) for other in own) for word in asked)

    scores = {r: shared(r) for r in kind.relations if r.role != "name" and (r.distinct > 1 or r.filled == 1)}
    best = [relation for relation, score in scores.items() if score and score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def _names_of(relation: Relation) -> list[frozenset[str]]:
    return [*map(units, (relation_words(relation.name), readable(relation.name), *relation.synonyms))]


def _is_same(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    return word == other or (
        len(short) >= _ROOT and (long.startswith(short) or OSA.distance(short, long) == 1)
    )


def _nothing(language: Language) -> Reply:
    return Reply(assemble(replies.no_entity((), language)).text, "unknown")


def _completed(frame: Frame, clauses: tuple[Clause, ...]) -> Frame:
    """With the name mended. A question that asks for no more than the record gets its overview."""
    bare = not (frame.select or frame.computes or clauses[1:])
    return replace(frame, act="describe" if bare else frame.act, clauses=clauses, unplaced=())


def _near_names(frame: Frame, text: str, store: Store, finder: MentionFinder) -> tuple[str, dict[str, Frame]]:
    """The words that were meant for a name, and the records that they are near."""
    name, offered = "", {}
    for mention in () if frame.missing else finder.find(text):
        spans = [
            span for span in frame.unplaced if span[0] <= mention.end + 1 and mention.start <= span[1] + 1
        ]
        if not spans or mention.how in ("value", "exact") or len(mention.names) > _MOST_NEAR:
            continue
        typed = text[min(mention.start, spans[0][0]) : max(mention.end, spans[-1][1])]
        typed += ")" * (typed.count("(") - typed.count(")"))
        inside = any(start < mention.end and mention.start < end for start, end in spans)
        for record in filter(None, map(store.labelled, mention.names)):
            own = key(record.name)
            alike = own not in key(typed) and Indel.normalized_similarity(own, key(typed)) >= _NEAR_NAME
            if record.kind == frame.kind and (inside or alike):
                others = (clause for clause in frame.clauses if clause.path)
                clauses = (naming([record.label]), *others)
                name, offered[record.label] = name or typed, _completed(frame, clauses)
    return name, offered
