"""Users' own conversations: a `{"messages": [...]}` object a line."""

from pathlib import Path

from krpds.messages import Turn, all_turns
from krpds.research.corpora.lines import read_each_line


def read_conversations(path: Path) -> list[list[Turn]]:
    return read_each_line(
        path, lambda record, _: all_turns(record.get("messages") if isinstance(record, dict) else None)
    )
