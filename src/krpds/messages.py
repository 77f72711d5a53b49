"""A conversation as callers give it, checked and cut to its recent turns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from krpds.errors import KrpdsError

MAX_MESSAGE_LENGTH = 4000
MAX_MESSAGES = 2000
RECENT_TURNS = 32
READ_AHEAD = 32  # conversations whose texts are encoded together

Conversation = str | Sequence[Mapping[str, object]]


class Turn(NamedTuple):
    text: str
    by_user: bool


def read_turns(conversation: object, may_be_empty: bool = False) -> list[Turn]:
    """The recent turns of a string or a list of `{"role", "content"}`. System messages are skipped."""
    turns = all_turns(conversation)
    if not turns and not may_be_empty:
        raise KrpdsError("there is no message to reply to")
    if turns and not turns[-1].by_user:  # whoever spoke last is the one to be answered
        turns = [Turn(turn.text, not turn.by_user) for turn in turns]
    return turns[-RECENT_TURNS:]


def all_turns(conversation: object) -> list[Turn]:
    if isinstance(conversation, str):
        conversation = [{"role": "user", "content": conversation}]
    if not isinstance(conversation, Sequence):
        raise KrpdsError('messages must be a list of {"role", "content"} objects')
    if len(conversation) > MAX_MESSAGES:
        raise KrpdsError(f"{len(conversation)} messages are past the limit of {MAX_MESSAGES}")
    turns = []
    for number, message in enumerate(conversation, 1):
        if not isinstance(message, Mapping):
            raise KrpdsError(f'message {number} must be an object with "role" and "content"')
        role = message.get("role")
        if role in ("system", "developer", "tool"):
            continue
        if role not in ("user", "assistant"):
            raise KrpdsError(f'message {number}: "role" must be "user", "assistant" or "system"')
        content = message.get("content")
        if role == "assistant" and isinstance(
            content, str
        ):  # a reply that quotes a long value comes back too
            content = content[:MAX_MESSAGE_LENGTH]
        turns.append(Turn(checked_text(content, f"message {number}"), role == "user"))
    return turns


def checked_text(text: object, place: str) -> str:
    if not isinstance(text, str):
        raise KrpdsError(f"{place}: the content must be a string")
    if len(text) > MAX_MESSAGE_LENGTH:
        raise KrpdsError(f"{place} has {len(text)} characters, past the limit of {MAX_MESSAGE_LENGTH}")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise KrpdsError(f"{place} is not valid Unicode at character {error.start + 1}") from error
    return text
