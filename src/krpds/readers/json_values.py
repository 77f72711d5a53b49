"""Parse JSON so that nothing changes or is lost: numbers stay as written, and a repeated key is an error."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from krpds.readers.limits import MAX_NESTING
from krpds.readers.reading import SURROGATE, Origin, quoted

Json = Any  # a dict, list, str, bool or None; a number is the str that it was written as

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_NEXT_BRACKET = re.compile(rf'(?:[^"{{}}\[\]]++|{_STRING})*+([{{}}\[\]])', re.DOTALL)
_NEXT_VALUE = re.compile(r"[}\]][\s\ufeff]*+[{\[]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


class _RepeatedKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    found = {name.strip(): value for name, value in pairs}
    if len(found) < len(pairs):
        raise _RepeatedKeyError(Counter(name.strip() for name, _ in pairs).most_common(1)[0][0])
    return found


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)


def parse(text: str, origin: Origin, first_line: int = 1) -> Json:
    """NaN and Infinity, which data frames write for a missing number, read as null."""

    def line(offset: int) -> int:
        return first_line + text.count("\n", 0, offset)

    if text.count("[") + text.count("{") > MAX_NESTING:
        depth = 0
        for offset, bracket in _brackets(text):
            depth += 1 if bracket in "[{" else -1
            if depth > MAX_NESTING:
                raise origin.error(line(offset), f"nested deeper than the limit of {MAX_NESTING}")
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at column {error.colno}: {_explain(error, origin)}"
        raise origin.error(line(error.pos), cause) from error
    except _RepeatedKeyError as error:
        cause = f"the key {quoted(error.args[0])} appears twice in one object"
        raise origin.error(line(_find_repeated_key(text)), cause) from None
    if _SURROGATE_ESCAPE.search(text):
        for string in re.finditer(_STRING, text, re.DOTALL):
            if _SURROGATE_ESCAPE.search(string[0]) and SURROGATE.search(_DECODER.decode(string[0])):
                raise origin.error(line(string.start()), "a \\u escape is a lone surrogate, half a character")
    return value


def several_values(text: str) -> list[tuple[int, str]]:
    """Objects or lists that follow one another, each with its first line; none if the text is one value."""
    if not _NEXT_VALUE.search(text):
        return []
    values, depth, start, line = [], 0, 0, 1
    for offset, bracket in _brackets(text):
        depth += 1 if bracket in "[{" else -1
        if depth == 0:
            values.append(text[start : offset + 1])
            start = offset + 1
    found = []
    for value in [*values, text[start:]]:
        if stripped := value.lstrip("\ufeff \t\n"):
            found.append((line + value.count("\n", 0, len(value) - len(stripped)), stripped))
        line += value.count("\n")
    return found if len(found) > 1 else []


def _explain(error: json.JSONDecodeError, origin: Origin) -> str:
    rest = error.doc[error.pos : error.pos + 3]
    if rest.startswith(("]", "}")) and error.doc[: error.pos].rstrip().endswith(","):
        return "a comma follows the last item"
    if rest.startswith(("//", "/*", "#", "```")):
        return "comments and code fences are not JSON"
    if not rest and origin.path.suffix.lower() in (".jsonl", ".ndjson"):
        return "the value does not end on its line; name a file that holds one value .json"
    return "the text ends too soon" if not rest else error.msg.removesuffix(" at").removesuffix(" starting")


def _brackets(text: str) -> Iterator[tuple[int, str]]:
    offset = 0
    while found := _NEXT_BRACKET.match(text, offset):
        offset = found.end()
        yield offset - 1, found[1]


def _find_repeated_key(text: str) -> int:
    """The offset of the repeat, which the decoder does not give. It looks at an object when that closes."""
    objects: list[tuple[set[str], list[int]]] = []
    for token in re.finditer(rf"({_STRING})(\s*:)?|[{{}}]", text, re.DOTALL):
        if token[0] == "{":
            objects.append((set(), []))
        elif token[0] == "}":
            if repeats := objects.pop()[1]:
                return repeats[0]
        elif token[2]:
            (seen, repeats), name = objects[-1], _DECODER.decode(token[1]).strip()
            if name in seen:
                repeats.append(token.start())
            seen.add(name)
    return 0


def container_lines(text: str, value: Json) -> dict[int, int]:
    """The line on which each object and list opens, by its `id`. Both are visited in the same order."""
    lines, line, counted_to, waiting = {}, 1, 0, [value]
    for offset, bracket in _brackets(text):
        if bracket in "[{":
            line, counted_to = line + text.count("\n", counted_to, offset), offset
            container = waiting.pop()
            lines[id(container)] = line
            children = container.values() if isinstance(container, dict) else container
            waiting += [child for child in reversed(children) if isinstance(child, dict | list)]
    return lines
