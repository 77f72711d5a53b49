"""Put two replicas behind nginx on loopback, and kill one while clients hold conversations.

    python benchmarks/replicas.py [--graph FILE_OR_URL] [--requests 300]

Each reply is compared with the one that a replica gave alone. The exit status is 1 if a request failed or a
reply differed, or if a replica took no part.
"""

import argparse
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

CLIENTS = 4
SECONDS = 600  # for a start, and for the whole load
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {}
http {
    log_format tried $upstream_addr; access_log access.log tried;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    upstream krpds { server 127.0.0.1:%d; server 127.0.0.1:%d; }
    server {
        listen 127.0.0.1:%d;
        location / {
            proxy_pass http://krpds;
            proxy_set_header Host $http_host;
            proxy_next_upstream error timeout http_503 non_idempotent;
        }
    }
}
"""
_OPENER = build_opener(ProxyHandler({}))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def fetch(port: int, path: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = Request(f"http://127.0.0.1:{port}{path}", data, {"Content-Type": "application/json"})
    with _OPENER.open(request, timeout=60) as response:
        return json.load(response)


@contextmanager
def running(command: list[str], port: int) -> Iterator[subprocess.Popen[bytes]]:
    environment = {name: value for name, value in os.environ.items() if name != "KRPDS_API_KEY"}
    with subprocess.Popen(command, env={**environment, "OMP_NUM_THREADS": "1"}, stdout=sys.stderr) as process:
        try:
            deadline, ready = time.monotonic() + SECONDS, False
            while not ready and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.5)
                with suppress(OSError):
                    ready = bool(fetch(port, "/ready"))
            if not ready:
                sys.exit(f"{command[0]} did not start")
            yield process
        finally:
            process.kill()


def conversations(port: int) -> list[tuple[object, object]]:
    """The server's own examples as one conversation: each of its requests, with the reply."""
    messages, turns = [], []
    for question in [*fetch(port, "/api/graph")["examples"], "Tell me more about it."]:
        messages.append({"role": "user", "content": question})
        turns.append((body := {"messages": list(messages)}, reply := fetch(port, "/api/reply", body)))
        messages.append({"role": "assistant", "content": reply["text"]})
    return turns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--graph", help="by default the sample graph")
    parser.add_argument("--requests", type=int, default=300)
    given = parser.parse_args()
    ports, front = (free_port(), free_port()), free_port()
    serve = [sys.executable, "-m", "krpds", "serve", "--read-only", *["-g", given.graph] * bool(given.graph)]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped too
    with tempfile.TemporaryDirectory() as folder, ExitStack() as started:
        doomed, _ = (started.enter_context(running([*serve, "--port", str(p)], p)) for p in ports)
        Path(folder, "nginx.conf").write_text(NGINX % (*ports, front))
        started.enter_context(running(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"], front))
        turns, deadline = conversations(ports[1]), time.monotonic() + SECONDS
        Path(folder, "access.log").write_text("")

        def ask(number: int) -> str:
            if number == given.requests // 3:
                doomed.kill()
            body, reply = turns[number % len(turns)]
            with suppress(OSError):
                if time.monotonic() < deadline:
                    return "same" if fetch(front, "/api/reply", body) == reply else "different"
            return "failed"

        with ThreadPoolExecutor(CLIENTS) as clients:
            outcomes = Counter(clients.map(ask, range(given.requests)))
        tried = Counter(Path(folder, "access.log").read_text().splitlines())
    killed, survivor = (tried[f"127.0.0.1:{port}"] for port in ports)
    retried = tried.total() - killed - survivor
    print(json.dumps({**outcomes, "by the killed": killed, "by the other": survivor, "retried": retried}))
    sys.exit(outcomes["same"] < given.requests or not (killed and survivor))


if __name__ == "__main__":
    main()
