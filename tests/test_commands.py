"""chat, ask, reply, verify and train, as a user runs them."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from krpds import Bot, Graph, KrpdsError
from krpds.cli.app import app
from krpds.messages import Turn
from krpds.research.training.finetune import FineTuning, fine_tune

QUESTION = "What is the phone number of Heron Park?"
COMMAND = [sys.executable, "-m", "krpds"]


def run(*arguments, given=""):
    return CliRunner().invoke(app, list(map(str, arguments)), input=given)


def request(text, **more):
    return json.dumps({"messages": [{"role": "user", "content": text}], **more}) + "\n"


def test_chat_shows_paths_and_forgets_on_reset():
    result = run("chat", given=f"{QUESTION}\nAnd its address?\n/reset\nAnd its address?\n")
    assert result.exit_code == 0
    assert "Heron Park -> phone -> 555-0135" in result.stdout
    assert result.stdout.count("Heron Park -> address -> Mill Lane") == 1


def test_a_reverse_path_turns_its_arrows_round():
    result = run("ask", "What is the address of the place with phone 555-0135?")
    assert "555-0135 <- phone <- Heron Park -> address -> Mill Lane" in result.stdout


def test_help_loads_no_reader_and_no_network():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "krpds", "--help"], capture_output=True)
    loaded = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert "typer" in loaded
    assert not loaded & {"krpds.readers", "krpds.store", "krpds.values", "numpy", "pydantic", "sqlalchemy"}


def test_ask_gives_json():
    reply = json.loads(run("ask", QUESTION, "--json").stdout)
    assert (reply["kind"], reply["facts"][0]["tail"]) == ("answer", "555-0135")


def test_a_graphs_control_characters_do_not_reach_the_terminal(tmp_path):
    path = tmp_path / "graph.jsonl"
    path.write_text(json.dumps({"head": "Depot", "relation": "phone", "tail": "[red]555\x1b[2J"}))
    assert "[red]555\\x1b[2J" in run("ask", "What is the phone of Depot?", "-g", path).stdout


def test_a_bad_line_gets_an_error_in_its_place():
    result = run(
        "reply",
        given=request(QUESTION) + "{oops\n" + '{"messages": 3}\n' + "[" * 99999 + "\n" + request("Hi"),
    )
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line.get("kind", "error") for line in lines] == ["answer", "error", "error", "error", "chat"]
    assert lines[1]["error"].startswith("line 2:")
    assert result.exit_code == 1


def test_a_draft_that_fails_is_a_result():
    result = run("verify", given=request(QUESTION, draft="It is 555-0199."))
    assert result.exit_code == 0
    assert json.loads(result.stdout)["text"] == "It is 555-0135."


def test_reply_answers_a_line_before_it_waits_for_the_next():
    with subprocess.Popen(
        [*COMMAND, "reply"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        process.stdin.write(request(QUESTION))
        process.stdin.flush()
        assert "555-0135" in process.stdout.readline()
    assert process.returncode == 0


@pytest.mark.parametrize("flag", ["-g", "-m"])
def test_a_missing_file_gives_one_line(flag, tmp_path):
    done = subprocess.run(
        [*COMMAND, "ask", "Hi", flag, tmp_path / "gone.csv"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert "gone.csv" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_bad_dialogues_are_refused_by_line(tmp_path):
    path = tmp_path / "talks.jsonl"
    path.write_text(request("Hi") + '{"messages": [{"role": "user"}]}\n')
    assert "talks.jsonl:2" in str(run("train", "--dialogues", path, "--out", tmp_path / "model").exception)


def test_fine_tuning_learns_a_groups_own_slang(tmp_path):
    names = ["Alder", "Birch", "Cedar", "Maple", "Rowan", "Willow"]
    rows = [(name, "locker", f"L-{40 + n}") for n, name in enumerate(names)]
    graph = Graph.from_triples([*rows, *((name, "phone", f"555-01{n}0") for n, name in enumerate(names))])
    slang = "What's the zonk of {}?"
    talks = [
        [Turn(slang.format(name), True), Turn(f"It is {locker}.", False)] for name, _, locker in rows[:5]
    ]
    settings = FineTuning(epochs=3, rehearsed_graphs=1, min_examples=200)
    fine_tune(graph, talks, None, tmp_path / "model", settings)
    assert [fact.tail for fact in Bot(graph, tmp_path / "model").reply(slang.format("Willow")).facts] == [
        "L-45"
    ]
    assert (
        json.loads((tmp_path / "model" / "selector.json").read_text())["settings"]["model"]["transd_width"]
        == 200
    )
    with pytest.raises(KrpdsError, match="finished model"):
        fine_tune(graph, talks, None, tmp_path / "model", settings)


def test_dialogues_about_another_graph_are_refused(tmp_path):
    graph = Graph.from_triples([("Alder", "phone", "555-0100")])
    with pytest.raises(KrpdsError, match="no reply"):
        fine_tune(graph, [[Turn("Hi", True), Turn("Hello", False)]], None, tmp_path / "model", FineTuning())
    assert not (tmp_path / "model").exists()
