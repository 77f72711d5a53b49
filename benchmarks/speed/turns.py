"""The time of a turn on KdConv travel dev: against the paper's model, by step, and late in a conversation."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from statistics import mean, median
from typing import Any, get_args
from unittest.mock import patch

from measures import Measure, cpu_seconds, ms, table
from paper_size import PaperSized

from krpds import Bot, Graph
from krpds.linking.linker import Linker
from krpds.query.parser.network import Scorer
from krpds.reasoning.encoder import DEFAULT_ENCODER, SentenceEncoder, shared_encoder
from krpds.reasoning.scene import SceneBuilder
from krpds.reasoning.selector import Selector
from krpds.reply import Style
from krpds.research.corpora.dialogue import Corpus
from krpds.research.corpora.kdconv import load_kdconv
from krpds.research.corpora.questions import load_question_sets
from krpds.research.evaluation.running import Message, as_messages, replies
from krpds.verification.verifier import Verifier
from krpds.wording.decoder.model import Decoder

DIALOGUES = 15
PAPER_EVERY = 12  # the paper's model takes seconds a turn, so both are timed on a sample
CONVERSATIONS, EARLY, LATE, AROUND = 4, 20, 200, 10
STEPS = {
    "Link": (Linker, "link"),
    "Walks and features": (SceneBuilder, "build"),
    "Sentence encoder": (SentenceEncoder, "encode"),
    "Parser": (Scorer, "score"),
    "Selector": (Selector, "predict"),
    "Decoder": (Decoder, "word"),
    "Verifier": (Verifier, "check_draft"),
}


def _contexts(corpus: Corpus) -> list[tuple[list[Message], str]]:
    dialogues = corpus.dialogues[:DIALOGUES]
    return [
        (as_messages(d.context(turn)), d.texts[turn]) for d in dialogues for turn in range(1, len(d.texts))
    ]


def _new_bot(graph: Graph, style: Style) -> Bot:
    """One that gains nothing from what another has encoded, and has had one turn."""
    shared_encoder.cache_clear()
    bot = Bot(graph, style=style)
    bot.reply("你好")
    return bot


def against_the_paper(data: Path) -> Iterator[Measure]:
    corpus = load_kdconv(data, "travel", "dev")
    bot, paper = _new_bot(corpus.graph, "companion"), PaperSized(corpus.graph)
    ours, theirs = [], []
    for number, (context, reference) in enumerate(_contexts(corpus)):
        taken = cpu_seconds(bot.reply, context)
        if number % PAPER_EVERY == PAPER_EVERY - 1:
            ours.append(taken)
            theirs.append(cpu_seconds(paper.reply, context, reference))
    source = f"{ms(median(ours))} against {ms(median(theirs))}, {len(ours)} turns"
    name = "A companion's turn against the `paper` preset"
    yield Measure(name, median(theirs) / median(ours), " times faster", "at least", 50, source)


def late_against_early(data: Path) -> Iterator[Measure]:
    """Dev dialogues joined into long ones. Two bots get the same last messages, with more or fewer before."""
    corpus = load_kdconv(data, "travel", "dev")
    said = [text for dialogue in corpus.dialogues for text in dialogue.texts]
    times: dict[int, list[float]] = {EARLY: [], LATE: []}
    bots = {place: _new_bot(corpus.graph, "assistant") for place in times}
    for number in range(CONVERSATIONS):
        texts = said[number * 2 * LATE :][: LATE + AROUND]
        messages = [
            {"role": role, "content": text} for role, text in zip(cycle(("user", "assistant")), texts)
        ]
        for end in range(LATE - AROUND, LATE + AROUND):
            for place, bot in bots.items():
                times[place].append(cpu_seconds(bot.reply, messages[LATE - place : end]))
    early, late = median(times[EARLY]), median(times[LATE])
    name = f"Median reply at turn {LATE} against turn {EARLY}"
    yield Measure(name, late / early, " times", "at most", 1.5, f"{ms(late)} against {ms(early)}")


def query_against_the_encoder(data: Path) -> Iterator[Measure]:
    """The development sets' opening questions that run a query, each new to the bot."""
    turns, passes = [], []
    for one in load_question_sets(Path(__file__).parent.parent / "questions" / "dev"):
        bot = _new_bot(one.graph, "assistant")
        encoder = shared_encoder(DEFAULT_ENCODER)
        for message in dict.fromkeys(case.turns[0] for case in one.cases if not case.history):
            taken = cpu_seconds(bot.reply, message)
            if bot.reply(message).query:
                encoder.states_by_text.pop(message, None)
                turns.append(taken)
                passes.append(cpu_seconds(encoder.states, message))
    name = "Median turn with a query, against one encoder pass"
    source = f"{ms(median(turns))} against {ms(median(passes))}, {len(turns)} turns"
    yield Measure(name, median(turns) / median(passes), " times", "at most", 5, source)


def time_by_step(data: Path) -> Iterator[str]:
    corpus = load_kdconv(data, "travel", "dev")
    columns = [_steps(corpus, style) for style in get_args(Style)]
    rows = [[name, *(ms(column[name]) for column in columns)] for name in columns[0]]
    yield table(["Mean time in a turn", *get_args(Style)], rows)


def _steps(corpus: Corpus, style: Style) -> dict[str, float]:
    contexts = [context for context, _ in _contexts(corpus)]
    spent: defaultdict[str, float] = defaultdict(float)
    with ExitStack() as patches:
        for name, (owner, method) in STEPS.items():
            patches.enter_context(patch.object(owner, method, _timed(getattr(owner, method), spent, name)))
        bot = _new_bot(corpus.graph, style)
        spent.clear()
        whole = [cpu_seconds(bot.reply, context) for context in contexts]
    steps = {name: spent[name] / len(contexts) for name in STEPS}
    bot = _new_bot(corpus.graph, style)
    batched = cpu_seconds(list, replies(bot, contexts, style))
    encoder = shared_encoder(DEFAULT_ENCODER)
    encoder.states_by_text.clear()
    last_messages = dict.fromkeys(context[-1]["content"] for context in contexts)
    return steps | {
        "The rest": mean(whole) - sum(steps.values()),
        "**Whole turn**": mean(whole),
        "Whole turn, in batches": batched / len(contexts),
        "Median turn": median(whole),
        "Floor: one encoder pass over the message": mean(
            cpu_seconds(encoder.states, m) for m in last_messages
        ),
    }


def _timed(method: Callable[..., Any], spent: dict[str, float], name: str) -> Callable[..., Any]:
    """Less the time of the steps that it calls."""

    def timed(*arguments: Any, **options: Any) -> Any:
        started = time.process_time() - sum(spent.values())
        result = method(*arguments, **options)
        spent[name] += time.process_time() - sum(spent.values()) - started
        return result

    return timed
