"""What the server's tests share: a bot that needs no model, and a real server on a free loopback port."""

import json
import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

import httpx

from krpds import Graph, Reply, Verdict
from krpds.cli.options import SAMPLE_GRAPH
from krpds.messages import read_turns
from krpds.reply import Fact, Repair
from krpds.server.app import create_app
from krpds.server.running import Server, listen, resolve, url_of
from krpds.server.service import Service
from krpds.server.settings import ServerSettings
from krpds.server.source import Source
from krpds.server.uploads import Uploads
from krpds.wording.answering import answer

PATIENCE = 60  # seconds before a test gives up; none passes or fails by being quick
GRAPH = Graph.from_triples(
    [
        ("Lantern Museum", "admission", "6 pounds"),
        ("Lantern Museum", "nearby", "Heron Park"),
        ("Heron Park", "motto", "Still\u2028water\n\ndata: [DONE]"),
        ("灯笼博物馆", "门票", "40元"),
    ]
)


class FirstFactBot:
    """Says the first fact of the entity that was named. "hold" waits for `released`, and "crash" raises."""

    def __init__(self, graph=GRAPH, *options, **named_options):
        self.graph = graph
        self.heard = []
        self.threads = set()
        self.released = threading.Event()
        self.batches = []

    def read_ahead(self, conversations):
        self.batches.append([read_turns(messages)[-1].text for messages in conversations])

    def reply(self, messages):
        turns = read_turns(messages)
        self.heard.append(turns)
        self.threads.add(threading.get_ident())
        asked = turns[-1].text
        if asked == "hold":
            self.released.wait(PATIENCE)
        if asked.startswith("crash"):
            raise KeyError(asked)
        for triple in self.graph:
            if triple.head in asked:
                fact = Fact(*triple.bare, 1.0, (0, len(triple.tail)), triple.source, (triple.bare,))
                return Reply(triple.tail, "answer", (fact,))
        return Reply("I do not know.", "unknown")

    def query(self, query, language):
        return answer(query, self.graph, language, date.today()).reply

    def verify(self, messages, draft):
        return Verdict(False, "6 pounds", (Repair(draft, "6 pounds", "another value"),))


def source_in(folder, given=(), bot=FirstFactBot, **options):
    def make_bot(files, schema):
        return bot(Graph.load(files, schema=schema))

    return Source(make_bot, given, SAMPLE_GRAPH, uploads=folder and Uploads(folder), **options)


@dataclass
class Running:
    url: str
    address: tuple[str, int]
    http: httpx.Client
    service: Service

    def ask(self, text, route="/api/reply", **options):
        return self.http.post(route, json=said(text), **options)

    def start_request(self, text, cut=0):
        """Send a request, but for its last `cut` bytes, and give the connection without reading from it."""
        body = json.dumps(said(text))
        head = "POST /api/reply HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        request = f"{head}Content-Length: {len(body)}\r\n\r\n{body[: len(body) - cut]}"
        connection = socket.create_connection(self.address, PATIENCE)
        connection.sendall(request.encode())
        return connection


@contextmanager
def serving(bot, host="127.0.0.1", **settings):
    app, ready = create_app(bot, ServerSettings(**settings)), threading.Event()
    server = Server(app, ready.set)
    with listen(resolve(host, 0)) as listener:
        url, address = url_of(listener), listener.getsockname()[:2]
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            assert ready.wait(PATIENCE)
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as http:
                yield Running(url, address, http, app.state.service)
        finally:
            server.should_exit = True
            thread.join()


def said(text):
    return {"messages": [{"role": "user", "content": text}]}


def error_of(response, status):
    """The error object, after checking its status and shape."""
    assert response.status_code == status, response.text
    error = response.json()["error"]
    assert set(error) == {"message", "type", "param", "code"}
    return error


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
