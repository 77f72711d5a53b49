"""Wording by an LLM, against a faulty mock on loopback."""

import contextlib
import json
import logging
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

from krpds.cli.app import app
from krpds.cli.options import SAMPLE_GRAPH
from krpds.errors import KrpdsError
from krpds.llm.client import LlmClient, LlmSettings, NoDraft
from krpds.research.evaluation.backing import Backing
from krpds.store import Graph

pytest.importorskip("openai")

QUESTION = "What is the phone number of Saltmarsh Clinic?"
BUILT_IN = "The phone number of Saltmarsh Clinic is 555-0112."
GOOD = "You can call Saltmarsh Clinic on 555-0112."
KEY = "key-for-the-mock-only"


def completion(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return json.dumps({"choices": [choice]}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        mock = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append((self.path, dict(self.headers), body))
        refused = next((error for name, error in mock.refuses.items() if name in body), None)
        with contextlib.suppress(OSError):  # the client may have hung up
            self.respond(
                mock, *((400, json.dumps(refused).encode()) if refused else (mock.status, mock.body))
            )

    def respond(self, mock, status, body):
        if body == "silence":
            mock.done.wait()
        if body in ("silence", "hang up"):
            return
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", f"{mock.url}/elsewhere")
        self.end_headers()
        while body == "trickle" and not mock.done.wait(0.02):
            self.wfile.write(b" ")
        while body == "flood" and not mock.done.is_set():
            self.wfile.write(b" " * 65536)
        if isinstance(body, bytes):
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.delenv("KRPDS_LLM_API_KEY", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.requests, server.refuses, server.done = [], {}, threading.Event()
        server.status, server.body = 200, completion(GOOD)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.done.set()
        server.shutdown()


def complete(url, timeout=30):
    return LlmClient(LlmSettings(url, "tiny", timeout)).complete("Instructions.", "{}", 50)


@pytest.mark.parametrize("key", [KEY, None])
def test_only_its_own_key_is_sent(mock, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{mock.url}/private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private\nAuthorization: private\nAccept: private")
    if key:
        monkeypatch.setenv("KRPDS_LLM_API_KEY", key)
    assert complete(mock.url) == GOOD
    [(path, headers, body)] = mock.requests
    assert (path, body["model"]) == ("/v1/chat/completions", "tiny")
    assert headers.get("Authorization") == (key and f"Bearer {key}")
    assert "private" not in repr(mock.requests)


@pytest.mark.parametrize(
    ("status", "body", "why"),
    [
        (500, b"{}", "HTTP status 500"),
        (429, b"{}", "HTTP status 429"),
        (401, KEY.encode(), "HTTP status 401"),
        (307, b"", "HTTP status 307"),
        (500, "flood", "HTTP status 500"),
        (200, "flood", "too long"),
        (200, "hang up", "the request failed"),
        (200, completion("word " * 1000), "too long"),
        (200, completion(GOOD, "length"), "too long"),
        (200, completion(" \n"), "empty"),
        (200, completion(None), "empty"),
        (200, completion(None, "length"), "did not finish thinking"),
        (200, completion(f"<think>{GOOD}"), "did not finish thinking"),
        (400, b'{"error": {"message": "Bad request"}}', "HTTP status 400: Bad request"),
        (200, completion(f"Your key is {KEY}"), "repeats the key"),
        (200, completion(["parts"]), "not a chat completion"),
        (200, completion("\ud800"), "not a chat completion"),
        (200, b"<html>", "not a chat completion"),
        (200, b"\xff\xfe\xfd", "not a chat completion"),
        (200, b'{"choices": []}', "not a chat completion"),
        (200, b"[" * 5000, "not a chat completion"),
        (200, b"null", "not a chat completion"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_fault_is_named_and_not_retried(mock, monkeypatch, status, body, why):
    monkeypatch.setenv("KRPDS_LLM_API_KEY", KEY)
    mock.status, mock.body = status, body
    with pytest.raises(NoDraft, match=why) as raised:
        complete(mock.url)
    assert len(mock.requests) == 1 and KEY not in str(raised.value)


@pytest.mark.parametrize(
    "content",
    [
        f"<think>\n{'It may be 555-0199. ' * 500}</think>\n\n{GOOD}",
        f"The prompt opened the tag.</think>{GOOD}",
        f"[THINK]Hm.[/THINK]{GOOD}",
        [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": GOOD}],
    ],
    ids=range(4),
)
def test_thoughts_have_room_and_are_left_out(mock, content):
    mock.body = completion(content)
    assert complete(mock.url) == GOOD
    [(_, _, body)] = mock.requests
    assert body["max_completion_tokens"] > 8000 and "max_tokens" not in body


@pytest.mark.parametrize(
    "refuses",
    [
        {"temperature": {"error": {"message": "Only the default is supported.", "param": "temperature"}}},
        {"max_completion_tokens": {"message": {"detail": [{"loc": ["body", "max_completion_tokens"]}]}}},
        {"max_completion_tokens": {"message": "The maximum context length is 4096 tokens."}},
        {"temperature": {"error": "no temperature"}, "response_format": [{"error": "Invalid JSON schema"}]},
    ],
)
def test_a_refused_setting_is_left_out_from_then_on(mock, refuses):
    mock.refuses, client = refuses, LlmClient(LlmSettings(mock.url, "tiny", 30))
    assert [client.complete("Instructions.", "{}", 50, {"type": "object"}) for _ in range(2)] == [GOOD] * 2
    assert len(mock.requests) == len(refuses) + 2
    first, last = set(mock.requests[0][2]), set(mock.requests[-1][2])
    assert first - last == set(refuses)


@pytest.mark.parametrize(
    ("said", "logged"),
    [
        ("The model `tiny` does not exist", "The model `tiny` does not exist"),
        (f"Incorrect API key provided: {KEY}.", "Incorrect API key provided: …"),
        ("Incorrect API key provided: key-f***only", "Incorrect API key provided: …"),
        ("Flagged: 'SALTMARSH clin' 555 0112 门票 \\u95e8\n\x1b[2J by policy", "Flagged: … by policy"),
    ],
)
def test_the_servers_reason_is_given_without_the_key_or_the_data(mock, monkeypatch, caplog, said, logged):
    monkeypatch.setenv("KRPDS_LLM_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    mock.status, mock.body = 400, json.dumps({"error": {"message": said}}).encode()
    with pytest.raises(NoDraft) as raised:
        LlmClient(LlmSettings(mock.url, "tiny", 30)).complete("Instructions.", f"{GOOD} 门票", 50)
    assert str(raised.value) == f"HTTP status 400: {logged}"
    assert KEY not in caplog.text and "SALTMARSH" not in caplog.text


@pytest.mark.parametrize("body", ["silence", "trickle"])
def test_the_time_out_covers_the_whole_request(mock, body):
    mock.body = body
    with pytest.raises(NoDraft, match=r"no answer within 0\.3 s"):
        complete(mock.url, timeout=0.3)


def test_a_server_that_is_not_listening():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        with pytest.raises(NoDraft, match=r"the request failed|no answer"):
            complete(f"http://127.0.0.1:{held.getsockname()[1]}/v1", timeout=2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--llm-url http://localhost/v1", "needs both"),
        ("--llm-model tiny", "needs both"),
        ("--llm-model tiny --llm-url localhost:11434", "URL must be like"),
        ("--llm-model tiny --llm-url http://localhost:port/v1", "URL must be like"),
        ("--llm-model tiny --llm-url http://me:hunter2@localhost/v1", "no password"),
        ("--llm-model tiny --llm-url http://localhost/v1?key=hunter2", "no password or query"),
        ("--llm-model tiny --llm-url http://localhost/v1 --llm-timeout 0", "time-out"),
        ("--llm-model tiny --llm-url http://localhost/v1 --llm-timeout nan", "time-out"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_read(flags, cause):
    error = CliRunner().invoke(app, ["ask", "Hello", "-g", "missing.csv", *flags.split()]).exception
    assert isinstance(error, KrpdsError) and cause in str(error) and "hunter2" not in str(error)


def test_a_key_that_cannot_be_a_header_is_refused_unseen(mock, monkeypatch):
    monkeypatch.setenv("KRPDS_LLM_API_KEY", "hunter2\nX-Other: 1")
    with pytest.raises(KrpdsError, match="KRPDS_LLM_API_KEY") as raised:
        complete(mock.url)
    assert "hunter2" not in str(raised.value)


def test_the_missing_extra_is_named(mock, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(KrpdsError, match=r"krpds\[llm\]"):
        complete(mock.url)


def test_a_bot_keeps_mends_or_replaces_and_warns_only_of_failures(mock, monkeypatch, caplog):
    from krpds import Bot

    monkeypatch.setenv("KRPDS_LLM_API_KEY", KEY)
    graph = Graph.load(SAMPLE_GRAPH)
    bot = Bot(graph, llm_url=mock.url, llm_model="tiny")
    caplog.set_level(logging.DEBUG)
    caplog.clear()

    def reply(status, body):
        mock.status, mock.body = status, body
        said = bot.reply(QUESTION)
        assert [said.text[slice(*fact.span)] for fact in said.facts] == ["555-0112"]
        assert Backing(graph).faults(said) == []
        return said.text, [(repair.before, repair.after) for repair in said.repairs]

    closed = "Saltmarsh Clinic is closed for good, and its phone is 555-0112."
    assert reply(200, completion(GOOD)) == (GOOD, [])
    assert reply(200, completion(GOOD.replace("0112", "0199"))) == (GOOD, [("555-0199", "555-0112")])
    assert reply(200, completion(closed)) == (BUILT_IN, [(closed, BUILT_IN)])
    assert reply(500, f"{KEY} {QUESTION}".encode()) == (BUILT_IN, [])
    assert bot.reply("Hello!").kind != "answer" and len(mock.requests) == 4
    warnings = [record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING]
    assert warnings == ["The LLM gave no draft (HTTP status 500), so the built-in wording was used."]
    assert KEY not in caplog.text and "Saltmarsh" not in caplog.text


def test_the_flags_reach_the_bot(mock):
    result = CliRunner().invoke(
        app, ["ask", QUESTION, "--json", "--llm-url", mock.url, "--llm-model", "tiny"]
    )
    assert json.loads(result.stdout)["text"] == GOOD
