"""The five steps of a turn: link, understand, fetch, word, verify."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, get_args

from krpds.conversation.authorship import Authorship
from krpds.conversation.exchange import Exchange, Exchanger
from krpds.conversation.live import LiveSelection
from krpds.conversation.replay import Replayer
from krpds.conversation.selecting import Selection
from krpds.errors import KrpdsError, extra_needed
from krpds.linking.context import LinkedTurn
from krpds.linking.inputs import inputs_from_text
from krpds.linking.linker import Linker
from krpds.linking.live import finder_of
from krpds.llm.client import DEFAULT_TIMEOUT, LlmClient, LlmSettings
from krpds.llm.planner import LlmPlanner
from krpds.llm.writer import LlmWriter, Worded
from krpds.messages import READ_AHEAD, Conversation, Turn, checked_text, read_turns
from krpds.model import Model
from krpds.plan import Draft, Language, Plan
from krpds.query.tree import read_query
from krpds.reasoning.decision import CANDIDATES
from krpds.reasoning.reasoner import Reasoner
from krpds.reply import Candidate, Kind, Repair, Reply, Style, Verdict
from krpds.storage import is_paper_model
from krpds.store import Graph
from krpds.store.collector import collector_paused
from krpds.verification.focus import Asked
from krpds.verification.results import claims_of
from krpds.wording.answering import answer
from krpds.wording.drafts import as_fact, drafts, located
from krpds.wording.plainly import plain_verifier

if TYPE_CHECKING:
    from krpds.research.paper.model import PaperModel

_KINDS: dict[str, Kind] = {
    "answer": "answer",
    "clarify": "clarify",
    "no_fact": "unknown",
    "no_entity": "unknown",
    "unsupported": "unknown",
}


class Bot:
    """Talks about one graph. It keeps no conversation: a reply depends only on the messages given.

    `model` is a model folder, by default the one that ships. In the `assistant` style the bot only answers;
    as a `companion` it also asks, and brings up facts of its own. Threads may share a bot. The paper's model
    and its baselines have one style, that of their corpus.

    With `llm_url` and `llm_model`, an OpenAI-compatible server words the answers, within `llm_timeout`
    seconds. Its key, if it needs one, is read from KRPDS_LLM_API_KEY.
    """

    _linker: Linker

    def __init__(
        self,
        graph: Graph,
        model: str | os.PathLike[str] | None = None,
        style: Style = "assistant",
        *,
        llm_url: str | None = None,
        llm_model: str | None = None,
        llm_timeout: float = DEFAULT_TIMEOUT,
    ):
        if not isinstance(graph, Graph):
            raise KrpdsError("graph must be a Graph, such as Graph.load(path) gives")
        if style not in get_args(Style):
            raise KrpdsError(f"style must be 'assistant' or 'companion', not {style!r}")
        llm = LlmSettings.given(llm_url, llm_model, llm_timeout)
        self.style, self._client = style, LlmClient(llm) if llm else None
        self._paper: PaperModel | None = None
        self._authorship = Authorship()
        self._is_renewed, self._renewing = False, threading.Lock()
        with collector_paused():
            if model is not None and is_paper_model(model):
                if llm:
                    raise KrpdsError(f"{model}: the paper's models word their own replies, so take no LLM")
                if graph.store.is_live:
                    raise KrpdsError(f"{model}: the paper's models read files, and no live database")
                self._paper = _load_paper_model(model, graph)
            else:
                self._model = Model.load(model)
            self._assemble(graph)

    @property
    def graph(self) -> Graph:
        return self._graph if self._is_renewed else self._graph.newest()

    def _assemble(self, graph: Graph, renewing: bool = False) -> None:
        """Make all that reads the graph. In `renewing`, the parts that remember no fact are kept."""
        self._graph, self._is_renewed, client = graph, renewing, self._client
        self._linker = linker = Linker(graph, self._linker.finder if renewing else finder_of(graph))
        self._verifier = plain_verifier(graph, linker)
        self._planner = LlmPlanner(client, graph.store) if client else None
        self._llm = LlmWriter(client, graph, self._verifier) if client else None
        if self._paper:
            return
        make_reasoner = partial(Reasoner, graph.glimpse, linker, self._model.selector, self._model.encoder)
        self._reasoner = make_reasoner()
        if renewing:
            self._exchanger: Exchanger = self._exchanger.renewed(linker, self._reasoner)
            self._replayer: Replayer = self._replayer.renewed(linker, self._exchanger)
            self._selection: Selection | LiveSelection = LiveSelection(
                graph, make_reasoner, self._model.decoder.knows
            )
        else:
            self._exchanger = Exchanger(graph, linker, self._reasoner, self._model, self.style)
            self._replayer = Replayer(graph, linker, self._exchanger)
            self._selection = Selection(graph, self._reasoner, self._model.decoder.knows)

    @contextmanager
    def _renewed(self, texts: list[str]) -> Iterator["Bot"]:
        """A bot for one turn on a live database. It reads in one transaction, and its caches end with it."""
        self._graph.newest(wait=True)
        with self._graph.store.reading():
            with self._renewing:
                if (graph := self._graph.newest()) is not self._graph:
                    self._assemble(graph)
                bot = copy(self)
            bot._assemble(graph, renewing=True)
            bot._linker.finder.prepare(texts)
            yield bot

    @property
    def _is_out_of_date(self) -> bool:
        return self._graph.store.is_live and not self._is_renewed

    def reply(self, messages: Conversation) -> Reply:
        """Reply to a string, or to a list of `{"role", "content"}` messages."""
        turns, now = read_turns(messages), datetime.now()
        if self._is_out_of_date:
            with self._renewed([turn.text for turn in turns]) as bot:
                return bot.reply(messages)
        if self._paper:  # one network takes the steps between linking and verifying
            linked = self._linker.link(turns)
            inputs = inputs_from_text(turns, linked, self.graph)
            return self._paper.reply(inputs, linked, self._linker, self._verifier)
        return self._authorship.reply(turns, now.date(), partial(self._reply, now))

    def _reply(self, now: datetime, turns: Sequence[Turn], spoke_last: Callable[[], bool]) -> Reply:
        language = self._replayer.language(turns)
        before, exchange = self._replayer.last(turns, now)  # a query takes all five steps here
        planner = self._planner if exchange.was_declined else None
        if planner and (query := planner.plan(turns[-1].text, now.date(), before.query)):
            exchange = self._exchanger.planned(query, before, language, now.date())
        if exchange.answer and self.style == "assistant" and not exchange.leans_on_a_guess:
            return self._found(exchange, turns, language)
        linked = self._linker.link(turns)
        own = (lambda: not exchange.state.guessed) if self._llm else spoke_last  # an LLM is not asked twice
        plan, candidates = self._selection.plan(exchange, linked, self.style, language, own)
        if plan is None:
            reply = self._found(exchange, turns, language)
            return replace(reply, candidates=candidates or reply.candidates)
        wordings = drafts(plan, turns, self.style, self.graph, self._model.decoder, linked)
        draft, repairs = self._first_verified(wordings, plan, linked)
        facts = tuple(map(as_fact, draft.quoted))
        choices = plan.choices if plan.act == "clarify" else ()
        return Reply(draft.text, _KINDS.get(plan.act, "chat"), facts, candidates, repairs, choices)

    def query(self, query: object, language: Language = "en") -> Reply:
        """Run a query, such as an earlier reply's, given as JSON or as the data that it parses to."""
        wanted = read_query(query)
        return answer(wanted, self._graph.newest(wait=True), language, date.today()).reply

    def read_ahead(self, conversations: Iterable[Conversation]) -> None:
        """Encode up to 32 conversations together, so that `reply` is quicker for them. No reply changes."""
        if self._paper or self._graph.store.is_live:
            return
        read = []
        for messages in islice(conversations, READ_AHEAD):
            with suppress(KrpdsError):  # `reply` reports it
                read.append(read_turns(messages))
        self._exchanger.read_ahead(turns[-1].text for turns in read)
        if self.style == "companion":
            self._reasoner.read_ahead(map(self._linker.link, read), companion=True)

    def verify(self, messages: Conversation, draft: str) -> Verdict:
        """Check anyone's draft of the next reply against the graph, and mend it. `messages` may be empty."""
        draft = checked_text(draft, "the draft")
        turns = read_turns(messages, may_be_empty=True)
        if self._is_out_of_date:
            with self._renewed([*(turn.text for turn in turns), draft]) as bot:
                return bot.verify(messages, draft)
        linked = self._linker.link(turns)
        if self._paper or not turns:
            return self._verifier.check(linked, draft)
        before, exchange = self._replayer.last(turns, datetime.now())
        if exchange.reply and draft == exchange.reply.text:  # it has been checked against its query's result
            return Verdict(True, draft, claims=claims_of(exchange.reply))
        made = exchange.answer
        facts = tuple(fact.triple for fact in made.choices[:50]) if made and exchange.is_look_up else ()
        asked = Asked(facts, made.result.query if made else None, exchange.frame, before, exchange.state)
        return self._verifier.check(linked, draft, asked)

    def _found(self, exchange: Exchange, turns: Sequence[Turn], language: Language) -> Reply:
        """The exchange's own reply. An LLM may reword a look-up, but no computed figure or cut list."""
        reply = exchange.reply
        assert reply
        if self._llm and exchange.answer and exchange.answer.choices and exchange.is_look_up:
            worded = self._llm.word(
                Plan("answer", language, exchange.answer.choices), self._linker.link(turns)
            )
            if worded.draft:
                reply = replace(reply, text=worded.draft.text, facts=tuple(map(as_fact, worded.draft.quoted)))
            own = tuple(replace(repair, after=reply.text) for repair in worded.repairs)
            reply = replace(reply, repairs=worded.repairs if worded.draft else own)
        score = round(min(exchange.chance, 1.0), 3)
        facts = tuple(replace(fact, score=score) for fact in reply.facts)
        candidates = (Candidate(fact.head, fact.relation, fact.tail, score) for fact in facts[:CANDIDATES])
        return replace(reply, facts=facts, candidates=tuple(candidates))

    def _first_verified(
        self, wordings: Iterator[Draft], plan: Plan, linked: Sequence[LinkedTurn]
    ) -> tuple[Draft, tuple[Repair, ...]]:
        """The first draft that passes, an LLM's before the rest, and what was wrong with those before it."""
        worded = self._llm.word(plan, linked) if self._llm else Worded()
        if worded.draft:
            return worded.draft, worded.repairs
        failed = list(worded.repairs)
        for draft in wordings:
            verdict = self._verifier.check_draft(linked, draft)
            if verdict.ok:
                break
            failed.append(Repair(draft.text, verdict.text, verdict.repairs[0].reason))
        else:
            draft = located(verdict.text, [quoted.choice for quoted in draft.quoted])
        return draft, tuple(replace(repair, after=draft.text) for repair in failed)


def _load_paper_model(folder: str | os.PathLike[str], graph: Graph) -> "PaperModel":
    with extra_needed(f"{folder}: a model of the paper's"):
        from krpds.research.paper.model import PaperModel

    return PaperModel.load(folder, graph)
