"""The MCP tools, through the SDK's own client."""

import asyncio
import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from krpds.cli.app import app
from krpds.cli.options import SAMPLE_GRAPH
from krpds.errors import KrpdsError
from krpds.messages import read_turns
from krpds.reply import Candidate, Fact, Repair, Reply, Verdict
from krpds.store import Graph

mcp = pytest.importorskip("mcp")

from krpds.server.mcp_tools import create_server  # noqa: E402

GRAPH = Graph.load(SAMPLE_GRAPH)
PHONE = ("Saltmarsh Clinic", "phone", "555-0112")
REPLY = Reply(
    "It is 555-0112.", "answer", (Fact(*PHONE, 0.9, (6, 14), "a.csv:2", (PHONE,)),), (Candidate(*PHONE, 0.9),)
)
VERDICT = Verdict(False, "It is 555-0112.", (Repair("555-0000", "555-0112", "another number is stored"),))


class FakeBot:
    def __init__(self):
        self.loads, self.given = 0, []

    def load(self, graph):
        self.loads += 1
        return self

    def reply(self, messages):
        self.given.append(read_turns(messages))
        return REPLY

    def verify(self, messages, draft):
        self.given.append((read_turns(messages, may_be_empty=True), draft))
        return VERDICT


def call(make_bot, *calls):
    async def run():
        async with mcp.Client(create_server(GRAPH, make_bot)) as client:
            return await asyncio.gather(*(client.call_tool(name, arguments) for name, arguments in calls))

    return asyncio.run(run())


def test_tools_are_described_without_loading_the_model():
    async def run():
        async with mcp.Client(create_server(GRAPH, bot.load)) as client:
            return (await client.list_tools()).tools

    bot = FakeBot()
    tools = asyncio.run(run())
    assert {tool.name: tool.input_schema.get("required") for tool in tools} == {
        "ask": ["question"],
        "describe_schema": None,
        "run_query": ["query"],
        "look_up_entity": ["name"],
        "verify_draft": ["draft"],
    }
    assert all(tool.description and tool.output_schema and tool.annotations.read_only_hint for tool in tools)
    assert bot.loads == 0


def test_a_query_is_run_without_loading_the_model():
    bot, kind = FakeBot(), GRAPH.store.labelled(PHONE[0]).kind
    query = {"kind": kind, "where": [{"value": PHONE[0]}], "select": [["phone"]]}
    calls = ("describe_schema", {}), ("run_query", {"query": query}), ("run_query", {"query": {"kind": "x"}})
    schema, found, failed = call(bot.load, *calls)
    assert schema.structured_content == GRAPH.schema()
    assert found.structured_content["query"] == query
    assert found.structured_content["result"]["rows"] == [[PHONE[0], PHONE[2]]]
    assert failed.is_error and "there is no kind 'x'" in failed.content[0].text
    assert bot.loads == 0


def test_ask_puts_the_question_after_the_earlier_messages():
    bot = FakeBot()
    earlier = [{"role": "user", "content": "Saltmarsh Clinic?"}, {"role": "assistant", "content": "Yes?"}]
    [result] = call(bot.load, ("ask", {"question": "Its phone?", "messages": earlier}))
    assert result.structured_content == json.loads(result.content[0].text) == REPLY.to_dict()
    assert bot.given == [[("Saltmarsh Clinic?", True), ("Yes?", False), ("Its phone?", True)]]


def test_null_stands_for_any_optional_argument():
    bot, kind = FakeBot(), GRAPH.store.labelled(PHONE[0]).kind
    results = call(
        bot.load,
        ("ask", {"question": "Hi", "messages": None}),
        ("verify_draft", {"draft": "Hi", "messages": None}),
        ("run_query", {"query": {"kind": kind}, "language": None}),
        ("look_up_entity", {"name": PHONE[0], "limit": None}),
    )
    assert [result.is_error for result in results] == [False] * 4
    assert [("Hi", True)] in bot.given


def test_a_draft_that_fails_is_a_result():
    bot = FakeBot()
    [result] = call(bot.load, ("verify_draft", {"draft": "It is 555-0000."}))
    assert not result.is_error and result.structured_content == VERDICT.to_dict()
    assert bot.given == [([], "It is 555-0000.")]


def test_calls_at_once_load_one_bot():
    bot = FakeBot()
    results = call(bot.load, *[("ask", {"question": "Hello"})] * 8)
    assert bot.loads == 1 and not any(result.is_error for result in results)


def test_look_up_by_alias_or_part_needs_no_model():
    bot = FakeBot()
    alias, part = call(
        bot.load,
        ("look_up_entity", {"name": "water meadows", "limit": 3}),
        ("look_up_entity", {"name": "library"}),
    )
    entry = alias.structured_content
    assert (entry["name"], len(entry["facts"]), entry["total"]) == ("Heron Park", 3, 32)
    stored = [triple._asdict() for triple in GRAPH]
    assert all(fact in stored for fact in entry["facts"])
    assert {part.structured_content["name"], *part.structured_content["other_matches"]} == {
        "Wrenmouth Library (Quayside)",
        "Wrenmouth Library (Hilltop)",
    }
    assert bot.loads == 0


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("ask", {}, "question"),
        ("ask", {"question": " "}, "the question is empty"),
        ("ask", {"question": "a" * 4001}, "past the limit of 4000"),
        ("ask", {"question": "Hi", "messages": [{"role": "cat", "content": "Hi"}]}, "role"),
        ("verify_draft", {"draft": "a" * 4001}, "the draft has 4001"),
        ("look_up_entity", {"name": "Zzyzx"}, "nothing in the graph"),
        ("look_up_entity", {"name": "Heron Park", "limit": 0}, "limit"),
    ],
)
def test_bad_input_is_a_tool_error_that_names_the_cause(tool, arguments, cause):
    [result] = call(FakeBot().load, (tool, arguments))
    assert result.is_error and cause in result.content[0].text


def test_a_model_that_cannot_load_is_a_tool_error():
    def load(graph):
        raise KrpdsError("nowhere: no such model folder")

    asked, looked_up = call(load, ("ask", {"question": "Hi"}), ("look_up_entity", {"name": "Heron Park"}))
    assert asked.is_error and "no such model folder" in asked.content[0].text
    assert not looked_up.is_error


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "krpds[mcp]" in str(CliRunner().invoke(app, ["mcp"]).exception)


def test_stdout_holds_only_protocol_and_the_handshake_imports_no_torch(tmp_path):
    table = tmp_path / "shops.csv"
    table.write_text("name,phone\n半盏咖啡馆,555-0199\n", encoding="utf-8")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    look_up = {"name": "look_up_entity", "arguments": {"name": "半盏"}}
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-c",
        "from krpds.cli.app import main; main()",
        "mcp",
        "-g",
        table,
    ]
    with (
        (tmp_path / "stderr").open("w") as stderr,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr) as server,
    ):

        def send(**message):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"] if "id" in message else None

        assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "krpds"
        send(method="notifications/initialized")
        entry = send(id=2, method="tools/call", params=look_up)["structuredContent"]
        assert (entry["name"], entry["facts"][0]["tail"]) == ("半盏咖啡馆", "555-0199")
        assert server.communicate(timeout=60)[0] == b"" and server.returncode == 0
    imported = {line.split("|")[-1].strip() for line in (tmp_path / "stderr").read_text("utf-8").splitlines()}
    assert "mcp" in imported and not imported & {"torch", "fastapi"}


def test_the_command_answers_and_verifies_with_the_shipped_model():
    arguments = ["-c", "from krpds.cli.app import main; main()", "mcp"]
    server = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    question = "What is the phone number of Saltmarsh Clinic?"

    async def run():
        async with mcp.Client(server) as client:
            messages = [{"role": "user", "content": question}]
            return (
                await client.call_tool("ask", {"question": question}),
                await client.call_tool("verify_draft", {"draft": "It is 555-0101.", "messages": messages}),
            )

    reply, verdict = (result.structured_content for result in asyncio.run(run()))
    assert [fact["path"] for fact in reply["facts"]] == [[list(PHONE)]]
    assert (verdict["ok"], verdict["text"]) == (False, "It is 555-0112.")
