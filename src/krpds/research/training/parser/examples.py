"""Labelled conversations as the parser's training examples."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice, pairwise
from random import Random
from typing import NamedTuple, cast

from krpds.errors import KrpdsError
from krpds.linking.marks import Fit, How, Mark, Marker, is_sole_name
from krpds.linking.mentions import MentionFinder
from krpds.query.assembly import assemble, rerooted
from krpds.query.following import answered, unanswered
from krpds.query.frame import Frame, Path, Records
from krpds.query.parser.inputs import Inputs, PageBuilder
from krpds.query.parser.menu import Item
from krpds.query.running import run
from krpds.query.state import State
from krpds.reasoning.encoder import SentenceEncoder
from krpds.reasoning.pieces import MAX_TOKENS
from krpds.research.corpora.parses import Parse, Parsed
from krpds.research.training.parser.targets import Targets, Unlabelled, targets_of
from krpds.store.schema import Relation
from krpds.text.tokens import FUNCTION_WORDS, unit_spans

NOW = datetime(2025, 6, 18, 14, 30)  # fixed, so that the examples are the same whenever they are made
_ITEMS = (22, 22, 22, 32, 48)  # few train quickly, and some must be as many as in use
_NOISY_SHARE = 0.4
_SAID = 10  # rows of a list


class Example(NamedTuple):
    source: str
    inputs: Inputs
    targets: Targets


class Examples:
    """Of one graph. `skipped` counts the turns that gave none, by cause."""

    def __init__(
        self, parsed: Parsed, encoder: SentenceEncoder, random: Random, skipped: Counter[str]
    ) -> None:
        self._parsed, self._random, self._skipped = parsed, random, skipped
        self._store, self._schema = parsed.graph.store, parsed.graph.store.schema
        self._marker = Marker(parsed.graph, MentionFinder(parsed.graph), encoder)
        self._builder = PageBuilder(self._store, encoder)

    def __iter__(self) -> Iterator[Example]:
        for conversation in self._parsed.conversations:
            state = State()
            for place, (message, frame) in enumerate(conversation, 1):
                try:
                    frame = self._tidied(frame)
                    state, example = self._example(Parse(message, frame), state)
                    yield example
                except (Unlabelled, KrpdsError) as error:
                    self._skipped[f"{self._parsed.source}: {error}"] += 1
                if place < len(conversation):
                    state = self._after(state, frame)

    def _tidied(self, frame: Frame) -> Frame:
        """A name column stands for its records, and the kind owns what is selected."""
        if not frame.kind:
            return frame

        def bare(path: Path) -> Path:
            route = self._schema.follow(frame.kind, path)
            named = route and not route[-1].inverse and is_sole_name(route[-1].relation, self._schema)
            return tuple(hop.step for hop in (route[:-1] if named else route))

        frame = replace(
            frame,
            select=tuple(dict.fromkeys(filter(None, map(bare, frame.select)))),
            clauses=tuple(replace(clause, path=bare(clause.path)) for clause in frame.clauses),
            order=bare(frame.order) if isinstance(frame.order, tuple) else frame.order,
            group=frame.group and bare(frame.group),
        )
        routes = [self._schema.follow(frame.kind, path) for path in frame.select]
        if routes and not any(len(route) == 1 and not route[0].inverse for route in routes):
            route = routes[0] if routes[0][-1].inverse else routes[0][:-1]
            return rerooted(frame, route, self._schema) or frame
        return frame

    def _example(self, parse: Parse, state: State) -> tuple[State, Example]:
        marks = self._marker.find(parse.message, NOW, state.listed, state.recent)
        if self._random.random() < _NOISY_SHARE:
            marks = self._with_chance_marks(marks, parse)
        most, needed = self._random.choice(_ITEMS), self._needed(parse.frame)

        def example(state: State) -> tuple[State, Example]:
            page = self._builder.build(parse.message, marks, state, most, needed)
            if len(page.words.ids) >= MAX_TOKENS:
                raise Unlabelled("too long")
            return state, Example(self._parsed.source, page.inputs, targets_of(parse.frame, page, state))

        try:
            return example(state)
        except Unlabelled as error:  # in people's dialogues, the other side brings things up
            carried = [c.value for c in parse.frame.clauses if not c.span and isinstance(c.value, Records)]
            if str(error) != "carry" or len(carried) != 1 or len(carried[0].labels) != 1:
                raise
            return example(state.hearing(carried[0].labels))

    def _needed(self, frame: Frame) -> list[Item]:
        if not frame.kind:
            return []
        paths = [*frame.select, *(clause.path for clause in frame.clauses), frame.group or ()]
        paths += [frame.order] if isinstance(frame.order, tuple) else []
        relations = [hop.relation for path in paths for hop in self._schema.follow(frame.kind, path)]
        menu = self._builder.menu
        return [menu.item[frame.kind], *(menu.item[relation] for relation in relations)]

    def _with_chance_marks(self, marks: list[Mark], parse: Parse) -> list[Mark]:
        """In large data, ordinary words are also titles, or stand in some text."""
        random, message = self._random, parse.message
        taken = [(m.start, m.end) for m in marks]
        taken += parse.frame.unplaced if parse.frame.clauses or not parse.frame.select else ()
        taken += [clause.span for clause in parse.frame.clauses if clause.span]
        spans = [unit[1:] for unit in unit_spans(message) if unit.key not in FUNCTION_WORDS]
        spans += [(one[1], two[2]) for one, two in pairwise(unit_spans(message)) if random.random() < 0.2]
        free = [span for span in spans if not any(span[0] < end and start < span[1] for start, end in taken)]
        holders: list[Relation | str] = [
            item.holder
            for item in self._builder.menu.items
            if (
                item.relation.type in ("text", "passage")
                if item.relation
                else self._schema.kinds[item.kind].has_names
            )
        ]
        marks = list(marks)
        for start, end in random.sample(free, min(len(free), random.randint(1, 3))) if holders else ():
            mark = Mark(start, end, message[start:end])
            for holder in random.sample(holders, min(len(holders), random.randint(1, 3))):
                mark.offer(holder, Fit("words", (), random.choice((1, 1, 2, 9, 60))))
            holder = random.choice(holders)
            if isinstance(holder, str):
                names = [
                    record.label for record in islice(self._store.records(holder), random.choice((1, 1, 5)))
                ]
                how = random.choice(("exact", "short", "partial", "partial", "typo"))
            else:
                names, how = [*holder.samples[:1]], random.choice(("exact", "like"))
            if names and random.random() < 0.45:
                mark.offer(holder, Fit(cast(How, how), tuple(names), len(names)))
                mark.weak = how in ("partial", "like") or random.random() < 0.3
                mark.sort = how == "partial" and random.random() < 0.4
            marks.append(mark)
        return sorted(marks, key=lambda mark: (mark.start, -mark.end))

    def _after(self, state: State, frame: Frame) -> State:
        if frame.act == "more":
            return replace(state, left=max(state.left - _SAID, 0))
        if frame.act in ("query", "suggest") and frame.kind and not (frame.missing or frame.unplaced):
            try:
                result = run(assemble(frame, self._store, NOW.date()), self._store, NOW.date())
                return answered(
                    state, frame, result, min(result.size, 3 if frame.act == "suggest" else _SAID)
                )
            except KrpdsError:
                self._skipped[f"{self._parsed.source}: no query to go on from"] += 1
        return unanswered(state, frame)
