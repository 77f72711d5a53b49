import logging
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from test_server_support import PATIENCE, FirstFactBot, error_of, said, serving, wait_until

from krpds.messages import MAX_MESSAGES
from krpds.server.settings import MAX_BODY_BYTES

JSON = {"Content-Type": "application/json"}
ORIGIN = "http://localhost:3000"
PREFLIGHT = {
    "Origin": ORIGIN,
    "Access-Control-Request-Method": "POST",
    "Access-Control-Request-Headers": "authorization,content-type",
}


@pytest.fixture(scope="module")
def server():
    with serving(FirstFactBot(), hosts=("kiosk.example",)) as running:
        yield running


@pytest.mark.parametrize(
    "host", ["localhost", "LOCALHOST:1", "127.0.0.1:80", "[::1]:80", "kiosk.example:443"]
)
def test_its_own_hosts_are_accepted(server, host):
    assert server.ask("Hi", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.example", "127.0.0.1.example", "[::1]x", ""])
def test_a_foreign_host_is_refused(server, host):
    for route in ("/", "/api/graph"):
        assert error_of(server.http.get(route, headers={"Host": host}), 403)["code"] == "foreign_host"


def test_the_key_guards_every_route_with_data():
    with serving(FirstFactBot(), api_key="sesame") as server:
        paths = server.http.get("/openapi.json").json()["paths"]
        guarded = [(m, path) for path in paths.keys() - {"/health", "/ready"} for m in paths[path]]
        assert len(guarded) >= 20
        for method, path in guarded:
            for given in (b"", b"Bearer", b"Bearer sesam", b"Basic sesame", b"sesame", b"Bearer s\xe9same"):
                response = server.http.request(
                    method, path, json=said("Hi"), headers={"Authorization": given}
                )
                assert error_of(response, 401)["code"] == "invalid_api_key"
        assert server.ask("Hi").status_code == 401
        assert not server.service.served.bot.heard
        assert server.ask("Hi", headers={"Authorization": "bearer sesame"}).status_code == 200
        for path in ("/", "/docs", "/health", "/ready"):
            assert server.http.get(path).status_code == 200
        for path in ("/static/%2e%2e/app.py", "/static/%2e%2e/api/graph", "/docs/assets/%2e%2e/core.py"):
            assert server.http.get(path).status_code == 404


def test_every_response_has_a_content_security_policy(server):
    for response in (server.http.get("/"), server.http.get("/none"), server.ask("Hi"), server.ask("crash")):
        assert response.headers["Content-Security-Policy"].startswith("default-src 'self';")
        assert response.headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize(
    "kind", [None, "text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"]
)
def test_what_a_form_can_post_is_refused(server, kind):
    headers = {"Content-Type": kind} if kind else {}
    error_of(server.http.post("/api/reply", content='{"messages": "Hi"}', headers=headers), 415)


def test_cors_is_only_for_the_origins_named(server):
    allowed = "Access-Control-Allow-Origin"
    assert allowed not in server.http.options("/api/reply", headers=PREFLIGHT).headers
    assert allowed not in server.ask("Hi", headers={"Origin": ORIGIN}).headers
    with serving(FirstFactBot(), api_key="sesame", cors_origins=(ORIGIN,)) as shared:
        assert shared.http.options("/api/reply", headers=PREFLIGHT).headers[allowed] == ORIGIN
        refused = shared.ask("Hi", headers={"Origin": ORIGIN})
        assert (refused.status_code, refused.headers[allowed]) == (401, ORIGIN)
        assert allowed not in shared.ask("Hi", headers={"Origin": "http://other.example"}).headers


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"messages": ', "not valid JSON"),
        (b'{"messages": "\xff"}', "not valid JSON"),
        (b'{"messages": ' + b"1" * 5000 + b"}", "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"[]", "must be a JSON object"),
        (b"", "must be a JSON object"),
        (b'{"messages": [' + b"{}," * MAX_MESSAGES + b"{}]}", "2001 messages are past the limit"),
    ],
    ids=range(7),
)
@pytest.mark.parametrize("route", ["/api/reply", "/v1/chat/completions"])
def test_a_malformed_body_names_its_cause(server, route, body, cause):
    assert cause in error_of(server.http.post(route, content=body, headers=JSON), 400)["message"]


def test_a_body_past_the_limit_is_refused_whether_or_not_it_declares_its_size(server):
    body = b'{"messages": "Hi"}'.ljust(MAX_BODY_BYTES)
    for content in (body, iter([body])):
        assert server.http.post("/api/reply", content=content, headers=JSON).status_code == 200
    for content in (body + b" ", iter([body, b" "]), iter([body] * 5)):
        response = server.http.post("/api/reply", content=content, headers=JSON)
        assert str(MAX_BODY_BYTES) in error_of(response, 413)["message"]


def test_a_body_that_never_ends_is_given_up():
    with serving(FirstFactBot(), body_seconds=0.05) as server, server.start_request("Hi", cut=1) as stalled:
        assert stalled.recv(100).startswith(b"HTTP/1.1 408")


@pytest.mark.parametrize("before", [b"", b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"])
@pytest.mark.parametrize("unfinished", [b"GET /health HTTP/1.1\r\nHost: loc", b"G"])
def test_headers_that_never_end_are_given_up(server, monkeypatch, before, unfinished):
    monkeypatch.setattr("krpds.server.running.HEADER_SECONDS", 0.3)
    with socket.create_connection(server.address, PATIENCE) as connection:
        connection.sendall(before)
        received = b""
        while before and not received.endswith(b"}"):
            received += connection.recv(1000)
        connection.sendall(unfinished)
        assert connection.recv(1000) == b""


def test_a_silent_connection_is_closed_and_a_slow_turn_is_not(monkeypatch):
    monkeypatch.setattr("krpds.server.running.HEADER_SECONDS", 0.3)
    bot = FirstFactBot()
    with serving(bot) as server, server.start_request("hold") as slow:
        with socket.create_connection(server.address, PATIENCE) as silent:
            assert silent.recv(100) == b""
        bot.released.set()
        assert slow.recv(100).startswith(b"HTTP/1.1 200")


def test_head_is_get_without_the_body(server):
    for route in ("/health", "/ready", "/", "/v1/models"):
        head, got = server.http.head(route), server.http.get(route)
        assert (head.status_code, head.content) == (200, b"")
        assert head.headers["Content-Length"] == str(len(got.content))


def test_a_full_queue_refuses_turns_and_blocks_nothing_else():
    bot = FirstFactBot()
    with serving(bot, queue=1) as server, ThreadPoolExecutor(2) as clients:
        held = [clients.submit(server.ask, "hold") for _ in range(2)]
        wait_until(lambda: server.service.turns.pending == 2)
        for refused in (
            server.ask("Hi"),
            server.ask("Hi", "/v1/chat/completions"),
            server.http.get("/ready"),
        ):
            assert error_of(refused, 503)["code"] == "queue_full"
            assert refused.headers["Retry-After"] == "1"
        assert server.ask("x" * 5000).status_code == 400
        assert server.http.get("/health").json() == {"status": "ok"}
        assert server.http.get("/api/entities?q=heron").json() == {"entities": ["Heron Park"]}
        bot.released.set()
        assert [turn.result().status_code for turn in held] == [200, 200]
        assert server.http.get("/ready").json() == {"status": "ready"}


def test_a_client_that_leaves_gives_up_its_place_in_the_queue(caplog):
    bot = FirstFactBot()
    with serving(bot, queue=1) as server:
        with server.start_request("hold"):
            wait_until(lambda: bot.heard)
        for _ in range(3):
            with server.start_request("never mind"):
                wait_until(lambda: server.service.turns.pending == 2)
            wait_until(lambda: server.service.turns.pending == 1)  # the running turn still counts
        bot.released.set()
        assert server.ask("Hi").status_code == 200
    assert [turns[-1].text for turns in bot.heard] == ["hold", "Hi"]
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_many_clients_get_their_own_replies_from_one_thread():
    bot, questions = FirstFactBot(), ["Lantern Museum", "灯笼博物馆", "Heron Park", "Hi"] * 24
    with serving(bot) as server, ThreadPoolExecutor(32) as clients:
        replies = list(clients.map(lambda question: server.ask(question).json(), questions))
    assert len(bot.threads) == 1
    assert replies == [bot.reply(question).to_dict() for question in questions]


def test_the_turns_that_wait_are_read_ahead_together():
    bot = FirstFactBot()
    with serving(bot) as server, ThreadPoolExecutor(3) as clients, server.start_request("hold"):
        wait_until(lambda: bot.heard)
        waiting = [clients.submit(server.ask, text) for text in "abc"]
        wait_until(lambda: server.service.turns.pending == 4)
        bot.released.set()
        assert [turn.result().status_code for turn in waiting] == [200] * 3
    assert list(map(sorted, bot.batches)) == [["hold"], ["a", "b", "c"]]


def test_several_workers_wait_side_by_side():
    bot = FirstFactBot()
    with serving(bot, workers=2) as server, server.start_request("hold"):
        wait_until(lambda: bot.heard)
        assert server.ask("Hi").status_code == 200
        assert server.service.turns.pending == 1
        bot.released.set()


def test_logs_hold_neither_keys_nor_text_even_after_a_crash(caplog):
    key, text = "sesame", "private"
    caplog.set_level(logging.INFO, "krpds.server")
    with serving(FirstFactBot(), api_key=key, access_log=True) as server:
        server.http.headers["Authorization"] = f"Bearer {key}"
        assert text not in error_of(server.ask(f"crash {text}"), 500)["message"]
        assert server.ask(text).status_code == 200
        server.http.get(f"/api/entities?q={text}&key={key}")
        server.http.get(f"/{key}")
    assert "failed with KeyError" in caplog.text
    assert "GET /api/entities 200" in caplog.text
    assert key not in caplog.text
    assert text not in caplog.text
