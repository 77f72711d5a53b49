"""A PostgreSQL of the tests' own, on loopback. Without its programs they skip, and in CI they fail."""

import atexit
import csv
import io
import os
import shutil
import socket
import subprocess
import tempfile
from functools import cache
from itertools import count
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
from psycopg import sql

from krpds.store import Graph

PASSWORD = "s3c@r/e?t#&x"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def programs():
    found = [
        *map(Path, filter(None, [shutil.which("initdb")])),
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
    ]
    return found[0].resolve().parent if found else None


class Postgres:
    """`owner` may do anything, and `reader`, who has a password, may read."""

    def __init__(self):
        self.port, self.folder, self._numbers = free_port(), Path(tempfile.mkdtemp()), count(1)
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        # It waits for this process to end, even by a signal, and then clears up.
        script = 'read _; "$0" stop --mode=immediate -D "$1/data"; cd /; rm -r "$1"'
        self._janitor = subprocess.Popen(
            ["sh", "-c", script, programs() / "pg_ctl", self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            user=self._user,
            cwd=self.folder,
            start_new_session=True,
        )
        atexit.register(self._janitor.communicate)
        self._run("initdb", "--no-sync", "--username=owner", "--encoding=UTF8", "--locale=C", "--auth=trust")
        rules = "host all owner 127.0.0.1/32 trust\nhost all reader 127.0.0.1/32 scram-sha-256\n"
        (self.folder / "data" / "pg_hba.conf").write_text(rules)
        self.start()
        self.execute("postgres", sql.SQL("CREATE ROLE reader LOGIN PASSWORD {}").format(PASSWORD))

    def _run(self, program, *arguments, check=True):
        command = [programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(
            command, user=self._user, cwd=self.folder, check=check, capture_output=True, timeout=60
        )

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast", check=False)

    def connect(self, database):
        return psycopg.connect(
            host="127.0.0.1", port=self.port, user="owner", dbname=database, autocommit=True
        )

    def execute(self, database, statement):
        with self.connect(database) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def create(self, script="", name=""):
        name = name or f"db{next(self._numbers)}"
        self.execute("postgres", f"CREATE DATABASE {name} STRATEGY FILE_COPY")
        self.execute(name, f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader; {script}")
        return name

    def url(self, database):
        return f"postgresql://reader:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}/{database}"

    def copy(self, files):
        """Texts of CSV as tables with no keys. A column is of text unless the database can cast all of it."""
        database = self.create()
        with self.connect(database) as connection:
            for name, text in files.items():
                headings, *rows = csv.reader(io.StringIO(text))
                types = (_type_of([row[n] for row in rows if row[n]]) for n in range(len(headings)))
                columns = ", ".join(f'"{h}" {sort}' for h, sort in zip(headings, types, strict=True))
                connection.execute(f'CREATE TABLE "{name}" ({columns})')
                with connection.cursor().copy(f'COPY "{name}" FROM STDIN CSV HEADER') as stream:
                    stream.write(text)
        return database


def _type_of(cells):
    if all(cell.isdigit() and cell[0] != "0" for cell in cells):
        return "bigint"
    if all(cell.replace(".", "", 1).isdigit() and not cell.startswith("00") for cell in cells):
        return "numeric"
    return "date" if all(len(cell) == 10 and cell[4] == cell[7] == "-" for cell in cells) else "text"


@cache
def postgres():
    if not programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    return Postgres()


def load_live(_, **files):
    return Graph.load(f"{postgres().url(postgres().copy(files))}?timeout=120")
