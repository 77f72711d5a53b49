"""The bodies of the server's own API, as its OpenAPI document describes them."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, WithJsonSchema

from krpds.messages import MAX_MESSAGE_LENGTH, MAX_MESSAGES
from krpds.plan import Language

TEXT_SCHEMA = {"type": "string", "maxLength": MAX_MESSAGE_LENGTH}
QUERY_SCHEMA = {
    "type": "object",
    "required": ["kind"],
    "description": "`kind`, and any of `where`, `select`, `distinct`, `group`, `per`, `having`, `order`, "
    "`limit`, `offset` and `test`. `GET /api/schema` gives the kinds and their relations.",
    "examples": [{"kind": "hotels", "where": [{"path": ["price"], "op": "<", "value": 90}], "limit": 5}],
}


def messages_schema(content: dict[str, Any]) -> WithJsonSchema:
    """Only described here: `krpds.messages` checks them, so that errors read the same in every shell."""
    role = {"type": "string", "enum": ["user", "assistant", "system", "developer", "tool"]}
    message = {"type": "object", "required": ["role"], "properties": {"role": role, "content": content}}
    example = [{"role": "user", "content": "What can I ask?"}]
    return WithJsonSchema(
        {"type": "array", "items": message, "maxItems": MAX_MESSAGES, "examples": [example]}
    )


class ReplyRequest(BaseModel):
    messages: Annotated[Any, messages_schema(TEXT_SCHEMA)]


class QueryRequest(BaseModel):
    query: Annotated[Any, WithJsonSchema(QUERY_SCHEMA)]
    language: Language = Field("en", description="The language of the reply's text.")


class VerifyRequest(BaseModel):
    messages: Annotated[Any, messages_schema(TEXT_SCHEMA)] = Field(default_factory=list)
    draft: Annotated[Any, WithJsonSchema(TEXT_SCHEMA)]


class GraphSummary(BaseModel):
    facts: int
    entities: int
    relations: int
    language: Language = Field(description="The language of the graph's own names.")
    examples: list[str] = Field(description="Questions that the graph can answer.")


class Entities(BaseModel):
    entities: list[str] = Field(description="Names as stored, best match first.")


class StoredFact(BaseModel):
    head: str
    relation: str
    tail: str
    source: str


class NearbyFacts(BaseModel):
    name: str
    facts: list[StoredFact]
    total: int = Field(description="How many facts there are, shown or not.")


class Status(BaseModel):
    status: str
