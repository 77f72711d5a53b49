"""Use an installed krpds from the current folder, which is outside the checkout. `.ci/install` runs this."""

import json
import re
import subprocess
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

KRPDS = str(Path(sys.executable).with_name("krpds"))
README = Path(__file__).parents[1].joinpath("README.md").read_text(encoding="utf-8")
PHONE = "555-0142"


def expect(wanted: str, *command: str) -> None:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, timeout=600)
    printed = done.stdout + done.stderr
    if wanted not in printed or "Traceback" in printed:
        sys.exit(f"{command} did not print {wanted!r}:\n{printed}")
    print(printed, end="")


def from_readme(pattern: str) -> str:
    return str(re.findall(pattern, README, re.DOTALL)[0])


def core(data: str) -> None:
    Path("clinics.csv").write_text(from_readme(r"\$ cat clinics\.csv\n(.*?)\$ krpds"), encoding="utf-8")
    expect(PHONE, KRPDS, "ask", "-g", "clinics.csv", "Who do I ring at the Harbour Clinic?")
    expect(f"{PHONE}. clinics.csv:2", sys.executable, "-c", from_readme(r"```python\n(.*?)```"))
    expect("krpds[server]", KRPDS, "serve", "--port", "0")
    travel = Path(data, "kdconv", "travel", "kb_travel.json")
    if travel.is_file():
        expect("恭王府 -> 门票 ->", KRPDS, "ask", "-g", str(travel), "恭王府的门票多少钱？")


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
