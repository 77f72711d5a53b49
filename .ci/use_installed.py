"""Use an installed krpds from the current folder, which is outside the checkout. `.ci/install` runs this."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

KRPDS = str(Path(sys.executable).with_name("krpds"))
CLONE = Path(__file__).parents[1]
README = CLONE.joinpath("README.md").read_text(encoding="utf-8")
PHONE = "555-0142"
FILES = {
    "inns.csv": "inn,town,rooms\nCrown Inn,Saltby,12\nMill Inn,Saltby,30\nLamp Inn,Oxley,41\n",
    "客栈.csv": "名称,价格,电话\n青岚客栈,180元,555-0101\n白鹭客栈,320元,555-0102\n听雨客栈,460元,555-0103\n",
    "mill.ttl": '<urn:1> <http://www.w3.org/2000/01/rdf-schema#label> "Old Mill"; <urn:phone> "555-0177".\n',
}


def expect(wanted: str, *command: str, **settings: str) -> None:
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", check=False, env=os.environ | settings, timeout=600
    )
    printed = done.stdout + done.stderr
    if wanted not in printed or "Traceback" in printed:
        sys.exit(f"{command} did not print {wanted!r}:\n{printed}")
    print(printed[:400].rstrip())


def from_readme(pattern: str) -> str:
    return str(re.findall(pattern, README, re.DOTALL)[0])


def core(data: str) -> None:
    assert not any(map(find_spec, ("torch", "transformers", "nltk"))), "the core must not need these"
    expect("convert", KRPDS, "--help")
    Path("clinics.csv").write_text(from_readme(r"\$ cat clinics\.csv\n(.*?)\$ krpds"), encoding="utf-8")
    expect(PHONE, KRPDS, "ask", "-g", "clinics.csv", "Who do I ring at the Harbour Clinic?")
    expect(f"{PHONE}. clinics.csv:2", sys.executable, "-c", from_readme(r"```python\n(.*?)```"))
    expect("krpds[server]", KRPDS, "serve", "--port", "0")
    expect("krpds[train]", KRPDS, "train")
    expect("hf download", KRPDS, "ask", "Hello", HF_HUB_OFFLINE="1", HF_HUB_CACHE="no-encoder")
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="gbk")
    rows = '"rows": [["{}"'.format
    expect(
        rows("Mill Inn"),
        KRPDS,
        "ask",
        "--json",
        "-g",
        "inns.csv",
        "Which inns in Saltby have more than 20 rooms?",
    )
    expect(rows("听雨客栈"), KRPDS, "ask", "--json", "-g", "客栈.csv", "哪些客栈的价格高于四百元？")
    expect("555-0102", KRPDS, "ask", "--style", "companion", "-g", "客栈.csv", "白路客栈的电话是多少？")
    expect("555-0177", KRPDS, "graph", "export", "-g", "mill.ttl")
    for name in ("club.xls", "club.ods", "born.xlsx"):
        expect("1990-04-03", KRPDS, "graph", "export", "-g", str(CLONE / "tests" / "workbooks" / name))
    travel = Path(data, "kdconv", "travel", "kb_travel.json")
    if travel.is_file():
        expect("恭王府 -> 门票 ->", KRPDS, "ask", "-g", str(travel), "恭王府的门票多少钱？")
        expect("恭王府 -> ", KRPDS, "ask", "-g", str(travel), "--style", "companion", "你知道恭王府吗？")


def server() -> None:
    fetch = build_opener(ProxyHandler({})).open
    with subprocess.Popen(
        [KRPDS, "serve", "-g", "clinics.csv", "--port", "0"], stdout=subprocess.PIPE
    ) as process:
        try:
            assert process.stdout
            url = process.stdout.readline().decode().split()[-1]
            parts = re.findall(r'(?:src|href)="/?(static/[^"]+)"', fetch(url).read().decode())
            assert parts and all(fetch(f"{url}/{part}").read() for part in parts), "the page lacks a file"
            body = json.dumps(
                {"messages": [{"role": "user", "content": "Phone of Harbour Clinic?"}]}
            ).encode()
            reply = json.load(fetch(Request(f"{url}/api/reply", body, {"Content-Type": "application/json"})))
            assert PHONE in reply["text"], reply
            print(f"Served the page with {len(parts)} files, and: {reply['text']}")
        finally:
            process.terminate()


if __name__ == "__main__":
    core(sys.argv[2]) if sys.argv[1] == "core" else server()
