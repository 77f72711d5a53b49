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
    turns, place = [], ""
    for number, message in enumerate(conversation, 1):
        if not isinstance(message, Mapping):
            raise KrpdsError(f'message {number} must be an object with "role" and "content"')
        role = message.get("role")
        if role in ("system", "developer", "tool"):
            continue
        place = f"message {number}"
        if role not in ("user", "assistant"):
            raise KrpdsError(f'{place}: "role" must be "user", "assistant" or "system"')
        if not isinstance(content := message.get("content"), str):
            raise KrpdsError(f"{place}: the content must be a string")
        turns.append(Turn(content, role == "user"))
    if turns and turns[-1].by_user:  # clients send a refused message again with every later one
        checked_text(turns[-1].text, place)
    return [_cut(turn) for turn in turns]


def _cut(turn: Turn) -> Turn:
    """A question comes at the end of a long message, and an answer at the start."""
    text = turn.text[-MAX_MESSAGE_LENGTH:] if turn.by_user else turn.text[:MAX_MESSAGE_LENGTH]
    return Turn(valid_unicode(text), turn.by_user)


def valid_unicode(text: str) -> str:
    return text.encode(errors="replace").decode()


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
