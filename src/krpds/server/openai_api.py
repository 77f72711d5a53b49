"""OpenAI's chat protocol. The whole reply, with its facts and paths, travels in the extra field `krpds`."""

import time
import uuid
from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from krpds.reply import Reply
from krpds.server.openai_responses import responses_routes
from krpds.server.openai_turn import (
    MODEL_NAME,
    Json,
    answer_last_question,
    as_event,
    check_format,
    check_tool_choice,
    unsupported,
)
from krpds.server.schemas import messages_schema
from krpds.server.service import Service

_CONTENT = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "object"}}, {"type": "null"}]}


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    """Every other parameter, `model` among them, is accepted and has no effect."""

    messages: Annotated[Any, messages_schema(_CONTENT)]
    stream: bool | None = Field(default=None, examples=[False])
    stream_options: StreamOptions | None = None
    n: int | None = Field(default=None, ge=1, le=128, description="The choices are all the same.")
    response_format: Any = Field(default=None, description="Only plain text.", examples=[None])
    modalities: list[str] | None = Field(default=None, description="Only text.", examples=[None])
    tool_choice: Any = Field(default=None, description="Only `auto` or `none`.", examples=[None])
    function_call: Any = Field(default=None, description="Only `auto` or `none`.", examples=[None])


def openai_routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["OpenAI"])
    card = {"id": MODEL_NAME, "object": "model", "created": int(time.time()), "owned_by": MODEL_NAME}

    @router.get("/v1/models")
    async def list_models() -> Json:
        return {"object": "list", "data": [card]}

    @router.get("/v1/models/{model:path}")
    async def describe_model(model: str) -> Json:
        """Any name means the one model."""
        return card

    @router.post("/v1/chat/completions")
    async def complete_chat(request: Request, body: ChatRequest) -> Response:
        """A chat completion, or its chunks as server-sent events, with the whole reply in `krpds`."""
        check_format(body.response_format, "response_format")
        check_tool_choice(body.tool_choice)
        check_tool_choice(body.function_call, "function_call")
        if set(body.modalities or ()) - {"text"}:
            raise unsupported("modalities", "replies are plain text")
        reply, read = await answer_last_question(service, request, body.messages)
        head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time()), "model": MODEL_NAME}
        usage, count = _usage(read, len(reply.text)), body.n or 1
        if not body.stream:
            return JSONResponse({**head, **_completion(reply, count), "usage": usage})
        wants_usage = body.stream_options is not None and body.stream_options.include_usage
        # The reply is already whole and verified, so its events go out together.
        chunks = _chunks(reply, count, usage if wants_usage else None)
        events = (as_event({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks)
        return Response("".join(events) + "data: [DONE]\n\n", media_type="text/event-stream")

    router.include_router(responses_routes(service))
    return router


def _usage(read: int, written: int) -> Json:
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _choice(index: int, finish_reason: str | None = None, **content: Json) -> Json:
    return {"index": index, **content, "logprobs": None, "finish_reason": finish_reason}


def _completion(reply: Reply, count: int) -> Json:
    message = {"role": "assistant", "content": reply.text, "refusal": None}
    choices = [_choice(index, "stop", message=message) for index in range(count)]
    return {"object": "chat.completion", "choices": choices, "krpds": reply.to_dict()}


def _chunks(reply: Reply, count: int, usage: Json | None) -> Iterator[Json]:
    unused = {"usage": None} if usage else {}
    for index in range(count):
        yield {"choices": [_choice(index, delta={"role": "assistant", "content": ""})], **unused}
        yield {"choices": [_choice(index, delta={"content": reply.text})], **unused}
        extra = {"krpds": reply.to_dict()} if index == count - 1 else {}
        yield {"choices": [_choice(index, "stop", delta={})], **unused, **extra}
    if usage:
        yield {"choices": [], "usage": usage}
