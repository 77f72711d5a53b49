"""Talk for many turns on generated graphs, and count the replies that break a promise.

    python benchmarks/soak.py [--turns 20000] [--seed 1]

The bot's own replies are its history, and every fourth graph is talked about as a companion. A reply is
unsupported if a span is not verbatim, a path is not stored and connected, something other than an answer has
facts, or its text has a number that its facts lack. The exit status is then 1.

Each reply is also given to `Bot.verify`, and a supported one that it would change is a false alarm. It knows
a query's own reply by its text, so each is first given with a line break added, to be read as anyone's draft.
One that is changed only then is misread.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from krpds import Bot, Reply, Verdict
from krpds.messages import MAX_MESSAGE_LENGTH
from krpds.research.corpora.generated.conversations import generate
from krpds.research.evaluation.backing import Backing

CONVERSATIONS = 15  # on each graph


def turns(count: int, seed: int) -> Iterator[tuple[list[dict[str, str]], Reply, list[str], Verdict, bool]]:
    """Each turn's messages, reply, faults, the verdict on it as anyone's draft, and whether it passes."""
    for number, (graph, conversations) in enumerate(generate(count, CONVERSATIONS, seed)):
        bot, backing = Bot(graph, style="companion" if number % 8 > 5 else "assistant"), Backing(graph)
        for conversation in conversations:
            messages: list[dict[str, str]] = []
            for exchange in conversation:
                messages = [*messages, {"role": "user", "content": exchange.message}]
                reply = bot.reply(messages)
                read = bot.verify(messages, reply.text[: MAX_MESSAGE_LENGTH - 1] + "\n")
                passes = read.ok or bot.verify(messages, reply.text[:MAX_MESSAGE_LENGTH]).ok
                yield messages, reply, backing.faults(reply), read, passes
                messages = [*messages, {"role": "assistant", "content": reply.text}]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--turns", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    run = islice(turns(arguments.turns, arguments.seed), arguments.turns)
    for messages, reply, faults, verdict, passes in run:
        counts.update(
            turns=1,
            queries=int(reply.query is not None),
            facts=len(reply.facts),
            unsupported=int(bool(faults)),
            false_alarms=int(not faults and not passes),
            misread=int(not faults and not verdict.ok),
        )
        if faults or not verdict.ok:
            faults += [f"{repair.before}: {repair.reason}" for repair in verdict.repairs]
            failure = {"messages": messages, "reply": reply.text, "faults": faults}
            print(json.dumps(failure, ensure_ascii=False), file=sys.stderr, flush=True)
    print(json.dumps(counts))
    return int(counts["unsupported"] > 0)


if __name__ == "__main__":
    sys.exit(main())
