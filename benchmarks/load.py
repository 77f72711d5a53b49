"""Load the server with many clients, and compare every reply with the one that it gives to a lone client.

    python benchmarks/load.py [--clients 32] [--requests 2000] [--model DIR]

It starts its own server on loopback, on the KdConv travel graph, and sends contexts from the dev split.
Each pass has a fresh server, so that neither gains from caches that the other filled. The exit status is 1
if a request failed or a reply differed.
"""

import argparse
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from krpds.errors import KrpdsError
from krpds.research.commands.data import data_folder
from krpds.research.corpora.kdconv import load_kdconv
from krpds.server.settings import KEY_VARIABLE

MAX_CLIENTS = 64
WARM_UP = 10
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Answer:
    seconds: float
    reply: object  # None if the request failed


@dataclass(frozen=True)
class Pass:
    clients: int
    seconds: float
    answers: Sequence[Answer]

    @property
    def throughput(self) -> float:
        return (len(self.answers) - self.errors) / self.seconds

    @property
    def errors(self) -> int:
        return sum(answer.reply is None for answer in self.answers)

    def summary(self) -> dict[str, float]:
        cuts = statistics.quantiles((answer.seconds for answer in self.answers), n=100, method="inclusive")
        return {
            "clients": self.clients,
            "errors": self.errors,
            "p50_ms": round(1000 * cuts[49], 1),
            "p95_ms": round(1000 * cuts[94], 1),
            "replies_per_second": round(self.throughput, 2),
        }


def request_bodies(data: Path) -> list[bytes]:
    """A request for every turn of the dev split, in a fixed random order."""
    bodies = []
    for dialogue in load_kdconv(data, "travel", "dev").dialogues:
        for target in range(1, len(dialogue.texts)):
            messages = [
                {"role": "user" if turn.by_user else "assistant", "content": turn.text}
                for turn in dialogue.context(target)
            ]
            bodies.append(json.dumps({"model": "krpds", "messages": messages}).encode())
    random.Random(0).shuffle(bodies)
    return bodies


@contextmanager
def own_server(options: Sequence[str]) -> Iterator[int]:
    """Run `krpds serve` on a free loopback port, and give the port."""
    command = [sys.executable, "-m", "krpds", "serve", "--host", "127.0.0.1", "--port", "0", *options]
    environment = {**os.environ, KEY_VARIABLE: ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            announced = process.stdout.readline()
            if not announced:
                raise KrpdsError("the server did not start")
            yield int(announced.rpartition(":")[2])
        finally:
            process.terminate()
            try:
                process.wait(TIMEOUT_SECONDS)
            finally:
                process.kill()


def ask(connection: http.client.HTTPConnection, body: bytes) -> Answer:
    started, reply = time.perf_counter(), None
    try:
        connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        completion = json.load(response)
        if response.status == 200:
            reply = completion["choices"], completion["krpds"]
    except TimeoutError as error:
        raise KrpdsError(f"the server gave no reply within {TIMEOUT_SECONDS} seconds") from error
    except (OSError, http.client.HTTPException, ValueError):
        connection.close()  # the next request opens it again
    return Answer(time.perf_counter() - started, reply)


def run_pass(port: int, bodies: Sequence[bytes], clients: int) -> Pass:
    """Each client keeps a connection, and sends its next request as soon as it has a reply."""
    waiting: SimpleQueue[int | None] = SimpleQueue()
    for number in (*range(len(bodies)), *[None] * clients):
        waiting.put(number)
    answers: dict[int, Answer] = {}

    def client(_: int) -> None:
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_SECONDS)) as connection:
            for number in iter(waiting.get, None):
                answers[number] = ask(connection, bodies[number])

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return Pass(clients, time.perf_counter() - started, [answers[number] for number in range(len(bodies))])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--model", help="a model folder (default: the shipped model)")
    parser.add_argument("--data", type=Path, help="the folder of corpora (default: $KRPDS_DATA, or ./data)")
    arguments = parser.parse_args()
    data = data_folder(arguments.data)
    bodies = request_bodies(data)
    if not 1 <= arguments.clients <= MAX_CLIENTS:
        parser.error(f"--clients must be from 1 to {MAX_CLIENTS}")
    if not 2 <= arguments.requests <= len(bodies) - WARM_UP:
        parser.error(f"--requests must be from 2 to {len(bodies) - WARM_UP}, so that none is sent twice")
    options = ["--graph", str(data / "kdconv" / "travel" / "kb_travel.json")]
    options += ["--model", arguments.model] if arguments.model else []

    passes = []
    for clients in (1, arguments.clients):
        with own_server(options) as port:
            print(f"Sending {arguments.requests} requests, {clients} at a time", file=sys.stderr)
            run_pass(port, bodies[-WARM_UP:], 1)
            passes.append(run_pass(port, bodies[: arguments.requests], clients))
    alone, together = passes
    differing = sum(a.reply != b.reply for a, b in zip(alone.answers, together.answers, strict=True))
    report = {
        "requests": arguments.requests,
        "cores": os.cpu_count(),
        "alone": alone.summary(),
        "together": together.summary(),
        "differing_replies": differing,
        "throughput_ratio": round(together.throughput / alone.throughput, 3) if alone.throughput else None,
    }
    print(json.dumps(report, indent=2))
    return int(bool(differing or alone.errors or together.errors))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KrpdsError as error:
        sys.exit(f"load.py: {error}")
