"""A database's URL, taken apart so that its password is held in one place and shown in none."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeGuard
from urllib.parse import unquote

from krpds.errors import KrpdsError

SCHEME = re.compile(r"(?i)(?:jdbc:)?(postgres(?:ql)?|trino)(?:\+\w+)?://?")
_URL = re.compile(
    r"(?is)\s*(?:[a-z][\w+.-]+(?::\w+)?:/(?:/|[^/]*:.*@)|(?:postgres(?:ql)?|trino)\S{0,12}?:|.*\bpassword\s*=)"
)
_OPTIONS = (
    r"host|hostaddr|port|dbname|user|password|passfile|service|schema|options|application_name|ssl\w+|gss\w+|"
    r"krbsrvname|connect_timeout|channel_binding|client_encoding|keepalives\w*|tcp_user_timeout|require\w+|"
    r"target_session_attrs|load_balance_hosts|http_scheme|verify|timeout"
)
_QUERY = re.compile(rf"(?i)[?&](?:{_OPTIONS})=")
_SECRET = re.compile(rf"(?is)(?:^|&)((?:ssl)?password)=(.*?)(?=&(?:{_OPTIONS})=|\Z)")
_HOST = re.compile(r"(?:\[[\w:.%]+\]|[\w.%-]*)(?::\d{1,5})?")
_FORM = "postgresql://user:password@host:port/database or trino://user@host:port/catalog/schema"


def is_many(given: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(given, Iterable) and not isinstance(given, str)


def is_url(given: object) -> bool:
    """Whether it is meant for a database. A message that took it for a file would repeat its password."""
    text = os.fspath(given) if isinstance(given, str | os.PathLike) else None
    return isinstance(text, str) and bool(_URL.match(text)) and not os.path.lexists(text)


@dataclass(frozen=True)
class Address:
    scheme: str  # "postgresql" or "trino"
    hosts: str  # each with any port
    path: str
    options: Mapping[str, str] = field(repr=False)  # with `user` and `password`

    def __str__(self) -> str:
        return f"{self.scheme}://{self.hosts}/{self.path}"

    def without_secrets(self, message: str) -> str:
        for secret in filter(None, map(self.options.get, ("password", "sslpassword"))):
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", message)
        return message


def read_url(url: str) -> Address:
    """A password may hold `@`, `/`, `?`, `#` and `&` as they are. No error repeats any part of the URL."""
    url = url.strip()
    if not (scheme := SCHEME.match(url)):
        raise KrpdsError(f"nothing is fetched from a URL but a database, which is given as {_FORM}")
    rest = url[scheme.end() :]
    query_start = found.start() if (found := _QUERY.search(rest)) else len(rest)
    credentials = rest[:query_start].rpartition("@")[0]
    place, _, query = rest[len(credentials) :].removeprefix("@").partition("?")
    hosts, _, path = place.partition("/")
    user, _, password = credentials.partition(":")
    options = {"user": user, "password": password}
    options |= {name.lower(): secret for name, secret in _SECRET.findall(query)}
    pairs = [pair.partition("=") for pair in _SECRET.sub("", query).split("&") if pair]
    options = {
        name: unquote(value) for name, value in (options | {n: v for n, _, v in pairs}).items() if value
    }
    if (
        not all(map(_HOST.fullmatch, hosts.split(",")))
        or re.search("[/?]", user)
        or re.match(r"\d+/.*\?\w+=", password)  # a port and a query, whose unknown option holds an @
        or re.search(r"[=&;:@]", path)
        or not all(text.isprintable() for text in (unquote(place), *options.values()))
    ):
        raise KrpdsError(f"the database's URL cannot be read; its form is {_FORM}")
    if not all(re.fullmatch(_OPTIONS, name) for name in options):
        raise KrpdsError("the database's URL has an unknown option after its '?'")
    if not re.fullmatch(r"[1-9][0-9]{0,3}", options.get("timeout", "1")):
        raise KrpdsError("the timeout in a database's URL is a whole number of seconds, from 1 to 9999")
    name = "trino" if scheme[1].lower() == "trino" else "postgresql"
    return Address(name, hosts, unquote(path).strip("/"), options)
