"""OpenAI's Responses protocol, with no stored responses. The whole reply is in the extra field `krpds`."""

import time
import uuid
from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from krpds.server.openai_turn import (
    MODEL_NAME,
    Answered,
    Json,
    answer_last_question,
    as_event,
    check_format,
    check_tool_choice,
    unsupported,
)
from krpds.server.service import Service


class ResponseRequest(BaseModel):
    """Every other parameter, `model` among them, is accepted and has no effect."""

    input: Any = Field(description="A question, or a list of messages.", examples=["What can I ask?"])
    stream: bool | None = Field(default=None, examples=[False])
    instructions: str | None = Field(default=None, description="As a system message.", examples=[None])
    text: Json | None = Field(default=None, description="Only the `format` of plain text.", examples=[None])
    tool_choice: Any = Field(default=None, description="Only `auto` or `none`.", examples=[None])
    previous_response_id: Any = Field(default=None, description="Only null.", examples=[None])
    conversation: Any = Field(default=None, description="Only null.", examples=[None])


def responses_routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/v1/responses")
    async def create_response(request: Request, body: ResponseRequest) -> Response:
        """A response, or its server-sent events, with the whole reply in `krpds`."""
        check_format((body.text or {}).get("format"), "text.format")
        check_tool_choice(body.tool_choice)
        for param in ("previous_response_id", "conversation"):
            if getattr(body, param):
                raise unsupported(param, "no conversation is kept; send the messages so far as `input`")
        response = _response(await answer_last_question(service, request, body.input, body.instructions))
        if not body.stream:
            return JSONResponse(response)
        events = (
            f"event: {kind}\n" + as_event({"type": kind, "sequence_number": number, **data})
            for number, (kind, data) in enumerate(_events(response))
        )
        return Response("".join(events), media_type="text/event-stream")

    return router


def _response(answered: Answered) -> Json:
    reply, read = answered
    part = {"type": "output_text", "text": reply.text, "annotations": [], "logprobs": []}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "status": "completed"}
    return {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": int(time.time()),
        "model": MODEL_NAME,
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "output": [{**message, "content": [part]}],
        "parallel_tool_calls": False,
        "tool_choice": "none",
        "tools": [],
        "store": False,
        "usage": {
            "input_tokens": read,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": len(reply.text),
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": read + len(reply.text),
        },
        "krpds": reply.to_dict(),
    }


def _events(response: Json) -> Iterator[tuple[str, Json]]:
    """Clients build their copy of the response from these, so each level is opened before it is filled."""
    [message] = response["output"]
    [part] = message["content"]
    begun: Json = {**response, "status": "in_progress", "output": [], "usage": None, "krpds": None}
    empty = {**message, "status": "in_progress", "content": []}
    place = {"item_id": message["id"], "output_index": 0, "content_index": 0}
    yield "response.created", {"response": begun}
    yield "response.in_progress", {"response": begun}
    yield "response.output_item.added", {"output_index": 0, "item": empty}
    yield "response.content_part.added", {**place, "part": {**part, "text": ""}}
    yield "response.output_text.delta", {**place, "delta": part["text"], "logprobs": []}
    yield "response.output_text.done", {**place, "text": part["text"], "logprobs": []}
    yield "response.content_part.done", {**place, "part": part}
    yield "response.output_item.done", {"output_index": 0, "item": message}
    yield "response.completed", {"response": response}
