"""One message and its reply. What no query can answer is left to the selector."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from datetime import date, datetime

from krpds.conversation.choosing import (
    Question,
    by_records,
    chosen,
    is_spare,
    which_column,
    which_namesake,
)
from krpds.conversation.company import kept_company, passed_over
from krpds.conversation.declining import Decliner
from krpds.conversation.opinion import SecondOpinion
from krpds.conversation.parts import closing, part_by_part
from krpds.conversation.pronouns import with_pronoun
from krpds.conversation.questions_table import QuestionsTable
from krpds.conversation.referring import cell_with_the_words, singled_out
from krpds.conversation.suggesting import among_the_listed, elsewhere, of_the_same_sort, with_any_word
from krpds.conversation.turning import Turner
from krpds.conversation.weighing import Outcome, lacks_something, outcomes
from krpds.linking.context import Mention
from krpds.linking.linker import Linker
from krpds.model import Model
from krpds.plan import Language
from krpds.query.assembly import assemble
from krpds.query.following import answered, subject_of, unanswered
from krpds.query.frame import Amount, Frame, Period, Records, naming
from krpds.query.parser.parsing import Parser
from krpds.query.parser.reading import Reader
from krpds.query.result import Result
from krpds.query.state import ABSENT, State
from krpds.query.tree import Query
from krpds.reasoning.reasoner import Reasoner
from krpds.reply import Reply, Style
from krpds.store import Graph
from krpds.text.assent import after_yes, says_all
from krpds.text.tokens import units
from krpds.wording import refusals
from krpds.wording.answering import Answer, answer
from krpds.wording.offers import is_it_this

_ASKING = ("query", "suggest")
_SURELY_LACKING = 0.6
_SHARE_NEEDED = {"describe": 0.0, "suggest": 0.55}  # of the threshold; a suggestion shows why it fits
_PLAINLY = 0.7
_CERTAIN = 0.9
_SHORT_NAME = 3  # characters
_NEVER_SURE = 0.999  # a chance of 1 is kept for what the data itself settles


@dataclass(frozen=True)
class Exchange:
    frame: Frame
    state: State  # after it
    reply: Reply | None = None  # none for a turn that the selector answers, and for most small talk
    chance: float = 1.0
    answer: Answer | None = None  # if a query was run

    @property
    def is_talk(self) -> bool:
        """Whether it is small talk or an overview, which no query answers or declines."""
        return self.reply is None or self.reply.kind == "chat"

    @property
    def was_declined(self) -> bool:
        """Whether the parser made no query that it trusts. A name that the data lacks is no such case."""
        unsure = self.answer is None and not self.is_talk and self.chance < 1
        return unsure and (self.frame.act == "unsupported" or self.state.subjects[:1] != (ABSENT,))

    @property
    def leans_on_a_guess(self) -> bool:
        """Whether it is a plain request that the parser may have misread, after replies by someone else."""
        frame, subject = self.frame, subject_of(self.frame)
        bounded = any(isinstance(clause.value, Amount | Period) for clause in frame.clauses)
        if not self.state.guessed or self.is_talk or frame.computes or bounded:
            return False
        if self.state.subjects[:1] == (ABSENT,) and self.chance >= _SURELY_LACKING:
            return False
        about_one = bool(subject and len(subject.labels) == 1)
        tests = frame.yes_no and any(c.tested and isinstance(c.value, str) for c in frame.clauses)
        named = any(clause.span for clause in frame.clauses)
        return not (self.answer and about_one and ((named and self.chance >= _CERTAIN) or tests))

    @property
    def is_look_up(self) -> bool:
        """Whether it gives cells of named records, or the records that have one value, and no more."""
        frame = self.frame
        plain = not (frame.aggregates or frame.order or frame.group or frame.yes_no or frame.limit)
        named = all(clause.op == "=" and isinstance(clause.value, Records | str) for clause in frame.clauses)
        return plain and named and len(frame.clauses) == 1 and frame.act == "query" and not self.state.left


class Exchanger:
    def __init__(self, graph: Graph, linker: Linker, reasoner: Reasoner, model: Model, style: Style) -> None:
        self._style, self._encoder, finder = style, model.parser_encoder, linker.finder
        self._turner = Turner(graph.indexed.store)
        self._opinion = SecondOpinion(graph, linker, reasoner, self._turner)
        self._graph, self._store, self._finder = graph, graph.store, finder
        self._parser = Parser(graph, finder, model.parser, model.parser_encoder)
        self._decliner = Decliner(graph.store, finder, self._parser.marker.sorts)
        self._questions = QuestionsTable(graph.indexed.store, model.parser_encoder)
        self.threshold = model.parser.settings.threshold

    def renewed(self, linker: Linker, reasoner: Reasoner) -> "Exchanger":
        """One for a new turn on a live database. What it shares with this one must remember no fact."""
        exchanger = copy(self)
        exchanger._opinion = SecondOpinion(self._graph, linker, reasoner, self._turner)
        return exchanger

    def exchange(self, message: str, state: State, language: Language, now: datetime) -> Exchange:
        made = self._exchange(message, state, language, now)
        made = replace(made, state=with_pronoun(made.state, made.frame, message))
        remark = made.frame.act == "chat" and not made.frame.clauses
        if self._style == "assistant" or not (remark or (made.reply and made.reply.kind == "answer")):
            return made
        after = passed_over(state, made.state, message)
        reply, after = kept_company(made.reply, after, self._graph, language, now.date())
        return replace(made, reply=reply, state=after)

    def read_ahead(self, messages: Iterable[str]) -> None:
        self._parser.read_ahead(messages)

    def _exchange(self, message: str, state: State, language: Language, now: datetime) -> Exchange:
        today, pending, state = now.date(), state.pending, replace(state, pending="")
        if frame := chosen(message, state, self._finder.relation_units, self._store):
            return self._settled(Outcome(frame, None, 1.0), message, state, language, today)
        if len(state.readings) == 1 and (rest := after_yes(message)):
            made = self._exchange(rest, replace(state, readings=()), language, now)
            if made.frame.act != "chat":
                return made
            return self._settled(Outcome(state.readings[0], None, 1.0), "", state, language, today)
        if not any(map(str.isalnum, message)) and not self._finder.find(message):
            return Exchange(Frame("chat"), unanswered(state, Frame("chat")))
        reader = self._parser.read(message, state, now)
        if pending and (named := self._only_named(reader, state)):
            return self._exchange(pending, unanswered(state, named), language, now)
        ranked = self._weighed(reader, today)
        best = self._best(ranked, reader, state, now)
        frame = best.frame
        if stored := self._stored_question(message, best, state, language, today):
            return stored
        if frame.act == "greet" and state.frame and best.chance < _PLAINLY:  # an exclamation, more likely
            frame = Frame("chat")
        if frame.act == "more":
            return self._next_page(state, language, today)
        if frame.act not in (*_ASKING, "describe"):
            frame = self._brought_up(frame, reader) if frame.act in ("chat", "unsupported") else frame
            reply = refusals.unsupported(language) if frame.act == "unsupported" else None
            return Exchange(frame, unanswered(state, frame), reply, min(best.chance, _NEVER_SURE))
        enough = self.threshold * _SHARE_NEEDED.get(frame.act, 1.0)
        if lacks_something(frame) or best.chance < enough:
            return self._unsure(ranked, reader, state, language, today)
        return self._settled(best, message, state, language, today)

    def _weighed(self, reader: Reader, today: date) -> list[Outcome]:
        ranked = outcomes(reader, self._store, self._turner, today, self.threshold)
        return self._opinion.weighed(ranked, reader.page.inputs.text, today)

    def _best(self, ranked: list[Outcome], reader: Reader, state: State, now: datetime) -> Outcome:
        def read(part: str, before: State) -> list[Outcome]:
            return self._weighed(self._parser.read(part, before, now), now.date())

        best = ranked[0] if ranked else Outcome(Frame("unsupported"), None, 0.0)
        if (frame := singled_out(best.frame, reader, state, self._store)) != best.frame:
            best = Outcome(frame, None, best.chance)
        text = reader.page.inputs.text
        return (
            part_by_part(best, text, state, self.threshold, read) or closing(best, text, state, read) or best
        )

    def _unsure(
        self, ranked: list[Outcome], reader: Reader, state: State, language: Language, today: date
    ) -> Exchange:
        """Say what the data lacks, or else ask whether the likeliest query is meant."""
        lacking = next((outcome for outcome in ranked if lacks_something(outcome.frame)), None)
        best = next((outcome for outcome in ranked if outcome.result), None)
        if lacking and (not best or lacking.chance > 2 * best.chance or lacking.chance >= _SURELY_LACKING):
            marks = reader.page.marks
            if lacking.frame.unplaced and (cell := cell_with_the_words(lacking.frame, marks, self._store)):
                return self._settled(Outcome(cell, None, lacking.chance), "", state, language, today)
            reply, after = self._decliner.declined(lacking.frame, reader, state, language, today)
            return Exchange(lacking.frame, after, reply, min(lacking.chance, _NEVER_SURE))
        assert best and best.result
        question = which_column(ranked, self._store, language)
        question = question or Question(is_it_this(best.result, self._store.schema, language), (best.frame,))
        return replace(_asked(question, best.frame, state), chance=min(best.chance, _NEVER_SURE))

    def planned(self, query: Query, state: State, language: Language, today: date) -> Exchange:
        """A query that did not come from the parser."""
        return self._answered(Frame("query", query.kind), query, None, state, language, today)

    def _settled(
        self, best: Outcome, message: str, state: State, language: Language, today: date
    ) -> Exchange:
        frame = by_records(best.frame, state, message, self._store, today)
        frame = among_the_listed(frame, message, self._graph.indexed.store, self._encoder)
        frame = with_any_word(of_the_same_sort(frame, state, self._store, today), self._store, today)
        frame = elsewhere(frame, message, state, self._store, today)
        if question := which_namesake(frame, message, self._store, today, language):
            return _asked(question, frame, state)
        if frame.act == "describe":
            return Exchange(frame, unanswered(state, frame), chance=best.chance)
        result = best.result if frame == best.frame else None
        query = result.query if result else assemble(frame, self._store, today)
        return replace(self._answered(frame, query, result, state, language, today), chance=best.chance)

    def _answered(
        self, frame: Frame, query: Query, result: Result | None, state: State, language: Language, today: date
    ) -> Exchange:
        made = answer(query, self._graph, language, today, frame.act == "suggest", result)
        return Exchange(frame, answered(state, frame, made.result, made.said), made.reply, answer=made)

    def _next_page(self, state: State, language: Language, today: date) -> Exchange:
        query, frame = state.query, state.frame
        if not (query and frame):
            return Exchange(Frame("more"), state)
        if not state.left:
            return Exchange(Frame("more"), state, refusals.end_of_list(language))
        query = query.model_copy(update={"offset": query.offset + state.said})
        made = answer(query, self._graph, language, today, frame.act == "suggest")
        return Exchange(frame, answered(state, frame, made.result, made.said), made.reply, answer=made)

    def _stored_question(
        self, message: str, best: Outcome, state: State, language: Language, today: date
    ) -> Exchange | None:
        frame = best.frame
        computes = frame.aggregates or frame.order or frame.group or not (frame.select or frame.clauses)
        named = any(isinstance(c.value, Records) and c.span for c in frame.clauses)
        if frame.act in ("greet", "thanks", "bye", "more") or not (
            nearest := self._questions.nearest(message)
        ):
            return None
        first = next(iter(nearest.frames.values()))
        if (
            best.result
            and best.chance >= self.threshold
            and (frame.kind != first.kind or (computes and not named))
        ) and (frame.kind != first.kind or not nearest.sure):
            return None
        if (
            named
            and frame.kind != first.kind
            and not (nearest.sure and lacks_something(frame) and not frame.select)
        ):
            return None
        if nearest.sure:
            return self._settled(Outcome(first, None, 1.0), "", state, language, today)
        reply = refusals.which_question(list(nearest.frames), language)
        return _asked(Question(reply, (*nearest.frames.values(),)), first, state)

    def _brought_up(self, frame: Frame, reader: Reader) -> Frame:
        """A thing that a remark names becomes the subject."""
        found = self._finder.find(reader.page.inputs.text)
        sure = [(m[:2], m.names) for m in found if m.is_entity and not m.weak and _is_whole(m)]
        known = [
            ((mark.start, mark.end), fit.names)
            for mark in reader.page.marks
            for holder, fit in mark.fits.items()
            if isinstance(holder, str) and mark.recent
        ]
        for span, names in reversed(sure or known):
            if record := None if names[1:] else self._store.labelled(names[0]):
                return replace(frame, kind=record.kind, clauses=(naming(names, span),))
        return frame

    def _only_named(self, reader: Reader, state: State) -> Frame | None:
        """The record, if the message is little more than its name; or all that were offered."""
        text, first = reader.page.inputs.text, self._store.labelled("".join(state.listed[:1]))
        if first and says_all(text) and is_spare(units(text), self._finder.relation_units):
            return Frame("describe", first.kind, clauses=(naming(state.listed),))
        for mark in sorted(reader.page.marks, key=lambda mark: mark.start - mark.end):
            if not is_spare(units(f"{text[: mark.start]} {text[mark.end :]}"), self._finder.relation_units):
                continue
            for kind, fit in mark.fits.items():
                if isinstance(kind, str) and len(fit.names) == 1:
                    return Frame("describe", kind, clauses=(naming(fit.names),))
        return None


def _is_whole(mention: Mention) -> bool:
    """With no question to bear it out, a slip in a short name is likelier another word."""
    return mention.how != "typo" or mention.end - mention.start > _SHORT_NAME


def _asked(question: Question, frame: Frame, state: State) -> Exchange:
    choices = question.reply.choices
    after = replace(unanswered(state, frame), choices=choices, readings=question.readings)
    return Exchange(frame, after, question.reply)
