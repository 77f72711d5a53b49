import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from test_server_support import PATIENCE, FirstFactBot, said, serving, wait_until

from krpds import Graph, KrpdsError
from krpds.cli.app import app
from krpds.cli.bots import BotOptions
from krpds.cli.options import SAMPLE_GRAPH
from krpds.server import running
from krpds.server.settings import KEY_VARIABLE

TESTS = Path(__file__).parent
# The real command with a bot that needs no model. Asked "input", it waits for a line on standard input.
COMMAND = """
import sys, types
from test_server_support import FirstFactBot

class Bot(FirstFactBot):
    def __init__(self, graph, *options, **named):
        super().__init__(graph)
        print("made", *options, file=sys.stderr)

    def reply(self, messages):
        if messages[-1]["content"] == "input":
            print("waiting", flush=True)
            input()
        return super().reply(messages)

sys.modules["krpds.bot"] = types.SimpleNamespace(Bot=Bot)
from krpds.cli.app import main
main()
"""


@pytest.fixture(autouse=True)
def no_key(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # away from any uploads
    monkeypatch.delenv(KEY_VARIABLE, raising=False)
    monkeypatch.setattr("krpds.cli.serve._start_logging", lambda: None)


@contextmanager
def command(*options):
    arguments = [sys.executable, "-c", COMMAND, "serve", "--port", "0", *map(str, options)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(arguments, cwd=TESTS, encoding="utf-8", **pipes) as process:
        try:
            announced = re.fullmatch(r"Serving on (http://127\.0\.0\.1:\d+)\n", process.stdout.readline())
            assert announced
            with httpx.Client(base_url=announced[1], timeout=PATIENCE, trust_env=False) as http:
                yield process, http
        finally:
            process.kill()


def serve(*options):
    app(["serve", *options], standalone_mode=False)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_sigterm_closes_the_port_and_lets_a_running_turn_finish():
    with ThreadPoolExecutor(1) as clients, command() as (process, http):
        turn = clients.submit(http.post, "/api/reply", json=said("input"))
        assert process.stdout.readline() == "waiting\n"
        process.send_signal(signal.SIGTERM)

        def closed():
            with socket.socket() as probe:
                return probe.connect_ex((http.base_url.host, http.base_url.port)) != 0

        wait_until(closed)
        _, errors = process.communicate("\n", PATIENCE)
        assert (turn.result().status_code, process.returncode) == (200, 0)
        assert "Traceback" not in errors


def test_a_reload_keeps_every_option(tmp_path):
    path = tmp_path / "shops.csv"
    path.write_text("價格,店名\n四十元,燈籠店\n", "big5")
    options = ("--layout", "table", "--entity-column", "店名", "--encoding", "big5", "--style", "companion")
    with command("-g", path, "--watch", "-m", "folder", *options) as (process, http):
        assert http.post("/api/reply", json=said("燈籠店")).json()["text"] == "四十元"
        path.write_text("價格,店名\n五十元,燈籠店\n", "big5")
        wait_until(lambda: http.post("/api/reply", json=said("燈籠店")).json()["text"] == "五十元")
        process.terminate()
        errors = process.communicate(timeout=PATIENCE)[1]
    assert errors.count("made folder companion") == 2
    assert "reloaded the graph" in errors


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(KrpdsError, match=rf"^cannot listen on 127.0.0.1:{port}: .*--port or --host$"):
            serve("--port", str(port))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "krpds.server.running")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(KrpdsError, match=r"uvicorn: pip install 'krpds\[server\]'"):
        serve()


@pytest.fixture
def settings_for(monkeypatch):
    """The settings that options lead to. Whatever the address, only loopback is bound, and nothing served."""
    monkeypatch.setattr(running, "listen", lambda _: socket.create_server(("127.0.0.1", 0)))
    monkeypatch.setattr(running.Server, "run_until_signalled", lambda *_: None)
    monkeypatch.setattr(BotOptions, "make_bot", lambda _: FirstFactBot())
    made = []
    monkeypatch.setattr("krpds.server.app.create_app", lambda _, settings: made.append(settings))

    def settings(*options):
        serve(*options)
        return made.pop()

    return settings


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_an_open_address_needs_a_key_or_a_flag(settings_for, monkeypatch, host):
    monkeypatch.setenv(KEY_VARIABLE, " ")
    with pytest.raises(KrpdsError, match=f"{KEY_VARIABLE}.*--no-auth"):
        settings_for("--host", host)
    assert settings_for("--host", host, "--no-auth").hosts is None
    monkeypatch.setenv(KEY_VARIABLE, "sesame\n")
    settings = settings_for("--host", host, "--no-auth")
    assert settings.api_key == "sesame"
    assert "sesame" not in repr(settings)


def test_the_page_may_change_the_data_only_on_loopback_or_by_a_flag_behind_the_key(settings_for, monkeypatch):
    assert settings_for().source.uploads.path == Path("krpds-uploads").absolute()
    assert settings_for().source.writable and not settings_for("--read-only").source.writable
    assert settings_for("-g", "a.csv", "--uploads", "kept").source.writable
    for options in ["-g", "a.csv"], ["--schema", "a.toml"]:
        assert settings_for(*options).source.uploads is None
    for shared in ["--host", "0.0.0.0", "--no-auth"], ["--allow-host", "kiosk.example"]:
        assert settings_for(*shared).source.uploads is None
        assert not settings_for(*shared, "--uploads", "kept", "--read-only").source.writable
        with pytest.raises(KrpdsError, match=f"--uploads .*{KEY_VARIABLE}"):
            settings_for(*shared, "--uploads", "kept")
    monkeypatch.setenv(KEY_VARIABLE, "sesame")
    assert settings_for("--host", "0.0.0.0", "--uploads", "kept").source.writable
    assert not list(Path().iterdir())


def test_more_turns_run_side_by_side_with_an_llm(settings_for):
    assert settings_for().workers == 1
    assert settings_for("--llm-url", "http://127.0.0.1/v1", "--llm-model", "never-called").workers == 4


def test_hosts_and_origins_are_written_as_browsers_send_them(settings_for):
    settings = settings_for("--allow-host", "Kiosk.example:8443", "--cors", "http://LocalHost:3000/")
    assert (settings.hosts, settings.cors_origins) == (
        ("127.0.0.1", "kiosk.example"),
        ("http://localhost:3000",),
    )
    with pytest.raises(KrpdsError, match="a scheme and a host"):
        settings_for("--cors", "localhost:3000")


@pytest.fixture(scope="session")
def real_bot():
    from krpds import Bot

    return Bot(Graph.load(SAMPLE_GRAPH))


def test_the_real_bot_replies_to_many_clients_as_it_does_alone(real_bot):
    with serving(real_bot) as server, ThreadPoolExecutor(8) as clients:
        questions = server.http.get("/api/graph").json()["examples"] * 2
        replies = list(clients.map(lambda question: server.ask(question).json(), questions))
    assert replies == [real_bot.reply(question).to_dict() for question in questions]
    assert any(reply["facts"] for reply in replies)


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="needs curl and sh")
def test_the_manuals_snippets_run_as_written(real_bot):
    manual = (TESTS.parent / "docs" / "serving.md").read_text("utf-8")
    blocks = re.findall(r"```(sh|python)\n(.*?)```", manual, re.DOTALL)
    snippets = [(kind, code) for kind, code in blocks if "http://127.0.0.1:8000" in code]
    assert {kind for kind, _ in snippets} == {"sh", "python"}
    with serving(real_bot) as server:
        for kind, code in snippets:
            runner = [sys.executable, "-c"] if kind == "python" else ["sh", "-ec"]
            code = code.replace("http://127.0.0.1:8000", server.url)
            output = subprocess.run([*runner, code], capture_output=True, check=True).stdout.decode()
            assert "Lantern Museum" in output
            assert '"error"' not in output
