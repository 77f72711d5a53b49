"""A database's URL, whose password no message may show."""

import sys
import traceback
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from postgres import PASSWORD, free_port, postgres

from krpds import Graph, KrpdsError
from krpds.cli.app import main
from krpds.server.source import Source
from krpds.store.live.address import read_url

SECRET = "Zq9@x/Kv7?w#Jm4&y:Tb2"
PIECES = ("Zq9", "Kv7", "Jm4", "Tb2")


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.text("ab1@/?#&:=[]+ é", min_size=1, max_size=12).map("x{}x".format))
def test_any_password_is_read_whole(password):
    for url in (
        f"postgresql://ann:{password}@127.0.0.1:1/shop?sslmode=disable",
        f"postgres://ann:{quote(password, safe='')}@127.0.0.1:1/shop",
        f"postgresql://127.0.0.1:1/shop?user=ann&password={password}",
        f"postgresql+psycopg://ann@127.0.0.1:1/shop?password={password}&sslmode=disable",
    ):
        address = read_url(url)
        assert str(address) == "postgresql://127.0.0.1:1/shop"
        assert (address.options["user"], address.options["password"]) == ("ann", password)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://ann:{0}@127.0.0.1:{1}/shop", "not available"),
        ("postgresql://127.0.0.1:{1}/shop?password={0}", "not available"),
        ("postgresql://ann:{0}@127.0.0.1:{1}/shop?sslmode=sometimes", "sslmode"),
        ("postgresql://ann:{0}@127.0.0.1:port/shop", "cannot be read"),
        ("postgresql://127.0.0.1:{1}/shop&password={0}", "cannot be read"),
        ("postgresql://127.0.0.1:{1}/shop?pwd=Zq9", "unknown option"),
        ("postgresql://127.0.0.1:{1}/shop?pwd=Zq9@127.0.0.1:1/Kv7", "cannot be read|unknown option"),
        ("postgresql://ann:{0}@127.0.0.1:{1}/shop?timeout=soon", "whole number"),
        ("postgresql:ann:{0}@127.0.0.1:{1}/shop", "given as"),
        ("mysql://ann:{0}@127.0.0.1:{1}/shop", "given as"),
        ("host=127.0.0.1 port={1} password={0}", "given as"),
        ("trino://ann:{0}@127.0.0.1:{1}/shop", "not available"),
        ("trino://ann:{0}@127.0.0.1:{1}/shop?http_scheme=http", "only over https"),
        ("trino://ann:{0}@127.0.0.1:{1}", "catalog"),
    ],
)
def test_no_error_shows_the_password(url, cause):
    url = url.format(SECRET, free_port())
    for paths in ([url], [Path(url)], [[url, __file__]]):
        with pytest.raises(KrpdsError, match=cause if paths == [url] else None) as error:
            Graph.load(*paths)
        shown = "".join(traceback.format_exception(error.value))
        assert "\n" not in str(error.value) and not any(piece in shown for piece in PIECES)


def run(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["krpds", *arguments])
    monkeypatch.setattr("krpds.cli.app.prepare_streams", lambda: None)
    with pytest.raises(SystemExit) as ended:
        main()
    return "".join([*capsys.readouterr(), str(ended.value)])


def test_a_misplaced_url_is_not_repeated(monkeypatch, capsys):
    url = f"postgresql://ann:{SECRET}@127.0.0.1:{free_port()}/shop"
    for arguments in ([url], ["--schema", url], [f"--database={url}"]):
        assert (
            run(monkeypatch, capsys, "graph", "info", *arguments) == "krpds: a database's URL goes after -g"
        )


def test_the_right_password_opens_it_and_shows_nowhere(monkeypatch, capsys):
    database = postgres().create("CREATE TABLE inns AS SELECT 'Mill House' AS name, 85 AS price")
    place = f"127.0.0.1:{postgres().port}/{database}"
    for url in (
        f"postgresql://reader:{PASSWORD}@{place}",
        f"postgresql://{place}?user=reader&password={PASSWORD}",
    ):
        shown = run(monkeypatch, capsys, "graph", "info", "--json", "-g", url)
        assert "Mill House" in shown and "s3c" not in shown
        source = Source(None, [url], Path())
        assert (source.given_names, source.watched) == ([database], [])
    wrong = run(monkeypatch, capsys, "graph", "info", "-g", f"postgresql://reader:{SECRET}@{place}")
    assert "password authentication failed" in wrong and not any(piece in wrong for piece in PIECES)
