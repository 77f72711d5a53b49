"""Talk for many turns on generated graphs, and count the replies that break a promise.

    python benchmarks/soak.py [--turns 20000] [--seed 1]

The bot's own replies are its history, and every fourth graph is talked about as a companion. A reply is
unsupported if a span is not verbatim, a path is not stored and connected, something other than an answer has
facts, or its text has a number that its facts lack. The exit status is then 1.

Each reply is also given to `Bot.verify` as anyone's draft, which is not told where the facts are quoted. A
supported reply that it would change is a false alarm.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from krpds import Bot, Reply, Verdict
from krpds.research.corpora.generated.conversations import generate
from krpds.research.evaluation.backing import Backing

CONVERSATIONS = 40  # on each graph


def turns(count: int, seed: int) -> Iterator[tuple[list[dict[str, str]], Reply, list[str], Verdict]]:
    """Each turn's messages, reply, faults, and what `Bot.verify` makes of the reply."""
    for number, (graph, conversations) in enumerate(generate(count, CONVERSATIONS, seed)):
        bot, backing = Bot(graph, style="companion" if number % 8 > 5 else "assistant"), Backing(graph)
        for conversation in conversations:
            messages: list[dict[str, str]] = []
            for exchange in conversation:
                messages = [*messages, {"role": "user", "content": exchange.message}]
                reply = bot.reply(messages)
                yield messages, reply, backing.faults(reply), bot.verify(messages, reply.text)
                messages = [*messages, {"role": "assistant", "content": reply.text}]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--turns", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    for messages, reply, faults, verdict in islice(turns(arguments.turns, arguments.seed), arguments.turns):
        counts.update(
            turns=1,
            facts=len(reply.facts),
            unsupported=int(bool(faults)),
            false_alarms=int(not faults and not verdict.ok),
        )
        if faults or not verdict.ok:
            faults += [f"{repair.before}: {repair.reason}" for repair in verdict.repairs]
            failure = {"messages": messages, "reply": reply.text, "faults": faults}
            print(json.dumps(failure, ensure_ascii=False), file=sys.stderr, flush=True)
    print(json.dumps(counts))
    return int(counts["unsupported"] > 0)


if __name__ == "__main__":
    sys.exit(main())
