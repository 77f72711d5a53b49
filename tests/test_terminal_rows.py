"""A result's rows in the terminal."""

from query_world import TODAY
from typer.testing import CliRunner

from krpds.cli.app import app
from krpds.cli.bots import BotOptions
from krpds.query.tree import read_query
from krpds.store import Graph
from krpds.wording.answering import answer


def shown(tmp_path, monkeypatch, rows, **query):
    path = tmp_path / "pegs.csv"
    path.write_text("name,[b]colour\n" + "".join(f"{row}\n" for row in rows), encoding="utf-8")

    class Querying:
        def reply(self, _):
            return answer(read_query({"kind": "pegs", **query}), Graph.load(path), "en", TODAY).reply

    monkeypatch.setattr(BotOptions, "make_bot", lambda _: Querying())
    return [" ".join(line.split()) for line in CliRunner().invoke(app, ["ask", "pegs"]).stdout.splitlines()]


def test_rows_are_a_table_whose_text_stays_text(tmp_path, monkeypatch):
    rows = ["Oak Peg,[red]tan[/]", "Ash Peg,:smile: \x1b[2J", "Elm Peg,"]
    lines = shown(tmp_path, monkeypatch, rows, select=[["[b]colour"]])
    assert {"pegs [b]colour", "Oak Peg [red]tan[/]", "Ash Peg :smile: \\x1b[2J", "Elm Peg"} <= {*lines}
    assert "\x1b" not in "".join(lines)


def test_a_table_counts_the_rows_that_are_left(tmp_path, monkeypatch):
    rows = [f"Peg {letter},tan" for letter in "ABCDEFGHIJKLMNOPQRST"]
    lines = shown(tmp_path, monkeypatch, rows, select=[["[b]colour"]], offset=2)
    assert "Peg C tan" in lines and "(8 more)" in lines and lines[0].endswith("8 more are not listed.")


def test_one_row_needs_no_table(tmp_path, monkeypatch):
    lines = shown(tmp_path, monkeypatch, ["Oak Peg,tan", "Ash Peg,red"], select=[["[b]colour"]], limit=1)
    assert "pegs [b]colour" not in lines
