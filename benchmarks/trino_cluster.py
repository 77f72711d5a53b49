"""Ask a Trino coordinator and worker, started on loopback, and compare each answer with Trino's own SQL.

    micromamba create -y -p /tmp/trino -c conda-forge trino-server
    python benchmarks/trino_cluster.py /tmp/trino

The data is TPC-H's `tiny` schema, which Trino generates. At the end the worker is killed. The exit status is
1 if an answer differed, or if one came with no worker.
"""

import argparse
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import trino

from krpds import Bot, Graph, KrpdsError

START_SECONDS = 600
SCHEMA = """version = 1
[tables.nation.columns]
regionkey = { link = "region.regionkey", rename = "region" }
[tables.customer.columns]
nationkey = { link = "nation.nationkey", rename = "nation" }
[tables.orders.columns]
custkey = { link = "customer.custkey", rename = "customer" }
totalprice = { rename = "total price" }
orderpriority = { rename = "priority" }
[tables.lineitem.columns]
orderkey = { link = "orders.orderkey", rename = "order" }
"""
COUNT = [{"aggregate": "count"}]
CHECKS: list[tuple[str | dict[str, object], str]] = [
    ("How many nations are there?", "SELECT count(*) FROM nation"),
    (
        "What is the phone of Customer#000000777?",
        "SELECT name, phone FROM customer WHERE custkey = 777",
    ),
    (
        "How many customers are in Kenya?",
        "SELECT count(*) FROM customer JOIN nation USING (nationkey) WHERE nation.name = 'KENYA'",
    ),
    (
        {"kind": "lineitem", "where": [{"path": ["shipdate"], "value": "1995-03"}], "select": COUNT},
        "SELECT count(*) FROM lineitem WHERE year(shipdate) = 1995 AND month(shipdate) = 3",
    ),
    (
        {
            "kind": "lineitem",
            "where": [{"path": ["order", "priority"], "value": "1-urgent"}],
            "select": [{"aggregate": "sum", "path": ["extendedprice"]}],
        },
        "SELECT round(sum(extendedprice), 2) FROM lineitem JOIN orders USING (orderkey) "
        "WHERE orderpriority = '1-URGENT'",
    ),
    (
        {
            "kind": "customer",
            "group": ["mktsegment"],
            "select": COUNT,
            "order": {"aggregate": "count", "descending": True},
            "limit": 2,
        },
        "SELECT mktsegment, count(*) FROM customer GROUP BY 1 ORDER BY 2 DESC LIMIT 2",
    ),
]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def node(prefix: Path, folder: Path, port: int, coordinator: int) -> Iterator[subprocess.Popen[bytes]]:
    home = prefix / "opt" / "trino-server"
    for name in ("etc/catalog", "plugin"):
        (folder / name).mkdir(parents=True)
    (folder / "plugin" / "tpch").symlink_to(home / "plugin" / "tpch")
    (folder / "etc/catalog/tpch.properties").write_text("connector.name=tpch\ntpch.splits-per-node=1\n")
    settings = {
        "coordinator": str(port == coordinator).lower(),
        "node.environment": "trial",
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "http-server.http.port": port,
        "discovery.uri": f"http://127.0.0.1:{coordinator}",
        "task.concurrency": 1,
        **({"node-scheduler.include-coordinator": "false"} if port == coordinator else {}),
    }
    (folder / "etc/config.properties").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    command = [
        prefix / "bin" / "java",
        "-Xmx2G",
        "-XX:TieredStopAtLevel=1",
        "-Djdk.attach.allowAttachSelf=true",
    ]
    command += ["-Dconfig=etc/config.properties", "-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as java,
    ):
        try:
            yield java
        finally:
            java.kill()


def direct(port: int, sql: str) -> list[list[object]]:
    with trino.dbapi.connect("127.0.0.1", port, "trial", catalog="tpch", schema="tiny") as connection:
        return list(connection.cursor().execute(sql).fetchall())


@contextmanager
def cluster(prefix: Path, folder: Path) -> Iterator[tuple[int, subprocess.Popen[bytes]]]:
    port, deadline = free_port(), time.monotonic() + START_SECONDS
    with (
        node(prefix, folder / "a", port, port) as first,
        node(prefix, folder / "b", free_port(), port) as worker,
    ):
        while time.monotonic() < deadline and first.poll() is None and worker.poll() is None:
            with suppress(trino.exceptions.Error, trino.exceptions.HttpError):
                if direct(port, "SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'") == [[2]]:
                    yield port, worker
                    return
            time.sleep(5)
        sys.exit("Trino did not start:\n" + "".join((folder / n / "log").read_text()[-1500:] for n in "ab"))


def compare(port: int, schema: Path) -> tuple[Bot, int]:
    expected = [direct(port, sql) for _, sql in CHECKS]
    graph, wrong = Graph.load(f"trino://trial@127.0.0.1:{port}/tpch/tiny?timeout=120", schema=schema), 0
    print(*graph.notes, sep="\n", flush=True)
    bot = Bot(graph)
    for (asked, _), rows in zip(CHECKS, expected, strict=True):
        began = time.monotonic()
        try:
            reply = bot.reply(asked) if isinstance(asked, str) else bot.query(asked)
            text, same = reply.text, bool(reply.result and reply.result["rows"] == rows)
        except KrpdsError as error:
            text, same = str(error), False
        wrong += not same
        print(f"{'same' if same else f'NOT {rows}'}  {time.monotonic() - began:4.1f} s  {text}", flush=True)
    return bot, wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prefix", type=Path, help="the folder that trino-server was installed in")
    prefix = parser.parse_args().prefix.resolve()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped too
    with tempfile.TemporaryDirectory() as folder, cluster(prefix, Path(folder)) as (port, worker):
        (schema := Path(folder, "schema.toml")).write_text(SCHEMA)
        bot, wrong = compare(port, schema)
        worker.kill()
        try:
            print("with no worker, an answer:", bot.query(CHECKS[3][0]).text)
            wrong += 1
        except KrpdsError as error:
            print("with no worker:", error)
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
