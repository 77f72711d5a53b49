"""The size of an install, and whole processes: from a file to the first answer, and `krpds --help`."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measures import Measure, cpu_seconds, ms

from krpds.errors import KrpdsError
from krpds.reasoning.encoder import DEFAULT_ENCODER
from krpds.research.corpora.kdconv import load_kdconv

HERE = Path(__file__).resolve().parent
CLONE = HERE.parents[1]
FIRST_RELEASE = "6a88417"
PEERS = CLONE / "runs" / "peers"
KRPDS = [sys.executable, "-m", "krpds"]


def install_size(_data: Path) -> Iterator[Measure]:
    size = re.findall(r"(\d+) MB with the server extra", _run([CLONE / ".ci" / "install", "wheel"]))[0]
    source = "A new environment, with pip and bytecode"
    yield Measure("Install with the `server` extra", int(size), " MB", "at most", 400, source)


def against_first_release(data: Path) -> Iterator[Measure]:
    """The first run of each is not counted: it writes bytecode, and ours prepares the encoder."""
    command = [*KRPDS, "ask", "-g", data / "kdconv" / "travel" / "kb_travel.json", "恭王府的门票多少钱？"]
    with TemporaryDirectory() as folder:
        _run(["git", "-C", CLONE, "archive", "--output", Path(folder, "old.tar"), FIRST_RELEASE, "src"])
        _run(["tar", "-C", folder, "-xf", Path(folder, "old.tar")])
        settings = [
            {"PYTHONPATH": str(Path(root, "src")), "PYTHONDONTWRITEBYTECODE": ""} for root in (CLONE, folder)
        ]
        times = [[cpu_seconds(_run, command, "40元", **each) for each in settings] for _ in range(4)]
    ours, theirs = map(median, zip(*times[1:], strict=True))
    name = f"Command to first answer on the travel graph, against commit {FIRST_RELEASE}"
    yield Measure(
        name, theirs / ours, " times faster", "at least", 2.5, f"{ours:.2f} s against {theirs:.2f} s"
    )


def against_llama_index(data: Path) -> Iterator[Measure]:
    graph, peer = load_kdconv(data, "travel", "dev").graph, _peers_python()
    head, relation, tail, _ = next(t for t in graph if t.relation not in graph.passage_relations)
    question = f"{head}的{relation}是什么？"
    with TemporaryDirectory() as folder:
        file = Path(folder, "travel.jsonl")
        rows = (dict(zip(("head", "relation", "tail"), triple.bare, strict=True)) for triple in graph)
        file.write_text("\n".join(map(json.dumps, rows)))
        _run([*KRPDS, "ask", "Hello"])  # so that neither pays for downloading the encoder
        ours = cpu_seconds(_run, [*KRPDS, "ask", "-g", file, question], expected=tail)
        theirs = cpu_seconds(_run, [peer, HERE / "llama_index_peer.py", file, DEFAULT_ENCODER, question])
    name = "Triples file to first answer, against LlamaIndex"
    yield Measure(name, theirs / ours, " times faster", "at least", 5, f"{ours:.1f} s against {theirs:.1f} s")


def help_against_torch(_data: Path) -> Iterator[Measure]:
    commands = [*KRPDS, "--help"], [sys.executable, "-c", "import torch"]
    ours, theirs = map(
        median, zip(*([cpu_seconds(_run, each) for each in commands] for _ in range(5)), strict=True)
    )
    name = "`krpds --help` against `import torch`"
    yield Measure(name, ours / theirs, " times", "at most", 0.25, f"{ms(ours)} against {ms(theirs)}")


def _peers_python() -> Path:
    """An environment that adds the peers to this one's packages, so that both use one torch."""
    paths = sysconfig.get_paths("venv", {"base": str(PEERS), "platbase": str(PEERS)})
    if not PEERS.exists():
        venv.create(PEERS, with_pip=True)
    Path(paths["purelib"], "project.pth").write_text(sysconfig.get_path("purelib"))
    python = Path(paths["scripts"], "python")
    _run([python, "-m", "pip", "install", "--requirement", HERE / "peers.txt"])
    return python


def _run(command: list[str | Path], expected: str = "", **settings: str) -> str:
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", check=False, env=os.environ | settings
    )
    if done.returncode or expected not in done.stdout:
        raise KrpdsError(f"{' '.join(map(str, command))} failed: {(done.stdout + done.stderr)[-2000:]}")
    return done.stdout
