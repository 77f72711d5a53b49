"""One turn for either of OpenAI's protocols: what is read of the messages, and what cannot be honoured."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from starlette.requests import Request

from krpds.errors import KrpdsError
from krpds.messages import MAX_MESSAGES, all_turns, read_turns, valid_unicode
from krpds.reply import Reply
from krpds.server.chores import chore_reply
from krpds.server.errors import ApiError
from krpds.server.own_question import own_question
from krpds.server.service import Service
from krpds.wording.language import language_of

MODEL_NAME = "krpds"

Json = dict[str, Any]

_NO_QUESTION = {
    "en": "What would you like to know? Please type a question; I cannot read images or files.",
    "zh": "您想了解什么？请用文字提问，我无法读取图片或文件。",
}


class Answered(NamedTuple):
    reply: Reply
    read: int  # characters, since the steps of a turn share no tokenizer


async def answer_last_question(
    service: Service, request: Request, given: Any, instructions: str | None = None
) -> Answered:
    """Reply to the last user message. What follows it, such as a call to a tool or a prefill, is skipped."""
    if isinstance(given, str):
        given = [{"role": "user", "content": given}]
    if not isinstance(given, list) or len(given) > MAX_MESSAGES:
        all_turns(given)  # names the fault
    messages = [_plain_message(message, number) for number, message in enumerate(given, 1)]
    system, asked = _contents(messages, "system", "developer"), _contents(messages, "user")
    if (text := chore_reply(instructions or "\n".join(system), asked)) is not None:
        return Answered(Reply(valid_unicode(text), "chat"), 0)
    while messages and messages[-1]["role"] in ("assistant", "system", "developer", "tool"):
        messages.pop()
    for message in messages:
        if message["role"] == "user" and isinstance(message["content"], str):
            message["content"] = own_question(message["content"])
    turns = read_turns(messages)
    if turns[-1].text.strip():
        reply = await service.reply(request, messages)
    else:
        reply = Reply(_NO_QUESTION[language_of(turns)], "chat")
    return Answered(reply, sum(len(turn.text) for turn in turns))


def check_format(wanted: object, param: str) -> None:
    if wanted and wanted != {"type": "text"}:
        raise unsupported(param, "replies are plain text; their facts and rows are JSON in the field `krpds`")


def check_tool_choice(choice: object, param: str = "tool_choice") -> None:
    if isinstance(choice, dict) and choice.get("type") == "allowed_tools":
        allowed = choice.get("allowed_tools", choice)
        choice = allowed.get("mode") if isinstance(allowed, dict) else allowed
    if choice not in (None, "auto", "none"):
        raise unsupported(param, "no tool is ever called; send 'auto' or 'none'")


def unsupported(param: str, reason: str) -> ApiError:
    return ApiError(400, "unsupported_parameter", f"{param} cannot be honoured: {reason}", param)


def as_event(data: Json) -> str:
    """In ASCII, because some clients split lines at U+2028 too."""
    return f"data: {json.dumps(data)}\n\n"


def _contents(messages: list[Json], *roles: str) -> list[str]:
    return [m["content"] for m in messages if m["role"] in roles and isinstance(m["content"], str)]


def _plain_message(message: object, number: int) -> Json:
    """The message as `Bot` takes it. A wrong role or content is left for that to name."""
    if not isinstance(message, dict):
        raise KrpdsError(f'message {number} must be an object with "role" and "content"')
    role, content = message.get("role"), message.get("content")
    if role in ("user", "assistant", "system", "developer") and isinstance(content, list):
        content = "\n".join(_texts(content, number))
    is_other_item = role is None and message.get("type") not in (None, "message")  # such as `reasoning`
    if is_other_item or role == "function" or (role == "assistant" and content in (None, "")):
        role = "tool"  # a call to a tool is skipped, like its result
    return {"role": role, "content": content}


def _texts(parts: list[object], number: int) -> Iterator[str]:
    """The text parts. Images, audio and files are passed over."""
    for part in parts:
        if not isinstance(part, dict):
            raise KrpdsError(f'message {number}: each part of the content must be an object with a "type"')
        if "text" in part or part.get("type") in ("text", "input_text", "output_text"):
            if not isinstance(part.get("text"), str):
                raise KrpdsError(f'message {number}: a text part needs a string as its "text"')
            yield part["text"]
