import json

import openai
import pytest
from test_server_support import FirstFactBot, error_of, said, serving

from krpds.messages import MAX_MESSAGE_LENGTH, RECENT_TURNS, Turn, read_turns

ROUTE = "/v1/chat/completions"


@pytest.fixture(scope="module")
def server():
    with serving(FirstFactBot(), api_key="sesame") as running:
        running.http.headers["Authorization"] = "Bearer sesame"
        yield running


@pytest.fixture(scope="module")
def client(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="sesame", max_retries=0) as client:
        yield client


def test_models(client):
    assert [model.id for model in client.models.list()] == ["krpds"]
    assert client.models.retrieve("some/other-model").id == "krpds"


def test_a_completion_carries_the_whole_reply(client, server):
    completion = client.chat.completions.create(
        model="any", temperature=2, max_tokens=1, extra_body={"unheard_of": [1]}, **said("灯笼博物馆?")
    )
    openai.types.chat.ChatCompletion.model_validate(completion.model_dump())
    assert [(c.message.content, c.finish_reason) for c in completion.choices] == [("40元", "stop")]
    assert completion.krpds == server.ask("灯笼博物馆?").json()
    assert completion.krpds["facts"][0]["path"] == [["灯笼博物馆", "门票", "40元"]]
    assert (completion.usage.prompt_tokens, completion.usage.total_tokens) == (6, 9)


def test_a_stream_joins_to_the_plain_reply_whatever_the_text_holds(client):
    plain = client.chat.completions.create(model="any", **said("Heron Park"))
    chunks = list(client.chat.completions.create(model="any", stream=True, **said("Heron Park")))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == plain.krpds["text"]
    assert "[DONE]" in plain.krpds["text"]
    assert (chunks[-1].choices[0].finish_reason, chunks[-1].krpds) == ("stop", plain.krpds)
    assert len({chunk.id for chunk in chunks}) == 1
    assert all(chunk.usage is None for chunk in chunks)


def test_several_choices_and_usage_in_a_stream(client):
    request = {"model": "any", "n": 2, **said("Lantern Museum")}
    plain = client.chat.completions.create(**request)
    with client.chat.completions.stream(stream_options={"include_usage": True}, **request) as stream:
        streamed = stream.get_final_completion()
    for completion in (plain, streamed):
        assert [(c.index, c.message.content) for c in completion.choices] == [
            (0, "6 pounds"),
            (1, "6 pounds"),
        ]
    assert streamed.usage == plain.usage


def test_only_the_text_of_users_and_assistants_is_read(client, server):
    call = {"id": "1", "type": "function", "function": {"name": "clock", "arguments": "{}"}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [
        {"role": "system", "content": "Be brief. " * MAX_MESSAGE_LENGTH},
        {"role": "developer", "content": [{"type": "text", "text": "Heron Park"}]},
        {"role": "user", "content": "Hello", "name": "someone"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "noon"},
        {"role": "function", "name": "clock", "content": None},
        {"role": "assistant", "content": [{"type": "text", "text": "Hi"}]},
        {"role": "user", "content": [{"type": "text", "text": "A"}, image, {"type": "text", "text": "B"}]},
    ]
    client.chat.completions.create(model="any", messages=messages)
    assert server.service.served.bot.heard[-1] == [Turn("Hello", True), Turn("Hi", False), Turn("A\nB", True)]


def test_a_long_conversation_is_answered_from_its_recent_turns(client, server):
    messages = [{"role": ("user", "assistant")[turn % 2], "content": "x" * 500} for turn in range(1998)]
    completion = client.chat.completions.create(
        model="any", messages=messages + said("Lantern Museum")["messages"]
    )
    assert completion.choices[0].message.content == "6 pounds"
    assert len(server.service.served.bot.heard[-1]) == RECENT_TURNS


def heard(client, server, *messages):
    """The turns that reach the bot. Both protocols must give it the same."""
    bot, messages = server.service.served.bot, [{"role": role, "content": text} for role, text in messages]
    bot.heard.clear()
    text = client.chat.completions.create(model="any", messages=messages).choices[0].message.content
    assert client.responses.create(model="any", input=messages).output_text == text
    assert bot.heard[:1] == bot.heard[1:]
    return (bot.heard[0] if bot.heard else None), text


def test_an_old_message_that_was_refused_spoils_no_later_one(client, server):
    turns, _ = heard(client, server, ("user", "x" * 9000 + "?"), ("user", "Lantern Museum"))
    assert turns == [("x" * (MAX_MESSAGE_LENGTH - 1) + "?", True), ("Lantern Museum", True)]
    assert read_turns(said("a\ud800")["messages"] + said("b")["messages"]) == [("a?", True), ("b", True)]


def test_only_the_question_is_read_of_a_message_with_context(client, server):
    filled = f"<context>\n{'Heron Park. ' * 900}\n</context>\n<user_query>\nLantern Museum?\n</user_query>"
    turns, text = heard(client, server, ("user", filled), ("assistant", "Hm"), ("user", filled))
    assert (turns[::2], text) == ([("Lantern Museum?", True)] * 2, "6 pounds")


def test_the_last_user_message_is_answered(client, server):
    assert heard(client, server, ("user", "Hi"), ("assistant", "It is"))[0] == [("Hi", True)]
    call = {"type": "function_call", "call_id": "1", "name": "clock", "arguments": "{}"}
    result = {"type": "function_call_output", "call_id": "1", "output": "Heron Park"}
    question = {"role": "user", "content": [{"type": "input_text", "text": "Lantern Museum"}]}
    items = [question, {"role": "assistant", "content": "Let me look."}, call, result]
    assert client.responses.create(model="any", input=items).output_text == "6 pounds"


def test_a_chore_or_an_empty_message_never_reaches_the_bot(client, server):
    earlier = ("user", "灯笼博物馆的门票？"), ("assistant", "40元")
    chore = ("user", "Write a short title for our conversation.")
    assert heard(client, server, *earlier, chore) == (None, "灯笼博物馆的门票")
    for empty in (" ", [], [{"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]):
        for before, wanted in (((), "type a question"), (earlier, "提问")):
            turns, text = heard(client, server, *before, ("user", empty))
            assert turns is None and wanted in text


def test_a_response_plain_streamed_and_sent_back(client, server):
    plain = client.responses.create(model="any", input="Heron Park", text={"format": {"type": "text"}})
    openai.types.responses.Response.model_validate(plain.model_dump())
    assert plain.krpds == server.ask("Heron Park").json() and plain.output_text == plain.krpds["text"]
    with client.responses.stream(model="any", input="Heron Park") as stream:
        events, final = list(stream), stream.get_final_response()
    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert "".join(getattr(event, "delta", "") for event in events) == final.output_text == plain.output_text
    assert (final.krpds, final.usage) == (plain.krpds, plain.usage)
    client.responses.create(model="any", input=[*plain.output, *said("Hi")["messages"]])
    assert server.service.served.bot.heard[-1] == [(plain.output_text, False), ("Hi", True)]


@pytest.mark.parametrize(
    ("route", "param", "options"),
    [
        (ROUTE, "response_format", {"response_format": {"type": "json_object"}}),
        (ROUTE, "tool_choice", {"tool_choice": {"type": "function", "function": {"name": "clock"}}}),
        (ROUTE, "modalities", {"modalities": ["text", "audio"]}),
        ("/v1/responses", "text.format", {"text": {"format": {"type": "json_schema"}}}),
        ("/v1/responses", "tool_choice", {"tool_choice": "required"}),
        ("/v1/responses", "previous_response_id", {"previous_response_id": "resp_1"}),
    ],
)
def test_what_cannot_be_honoured_is_refused(server, route, param, options):
    error = error_of(server.http.post(route, json={**said("Hi"), "input": "Hi", **options}), 400)
    assert (error["code"], error["param"]) == ("unsupported_parameter", param)


def test_the_client_raises_its_own_errors(client):
    with pytest.raises(openai.AuthenticationError) as caught:
        client.with_options(api_key="wrong").models.list()
    assert caught.value.code == "invalid_api_key"
    with pytest.raises(openai.BadRequestError, match="message 1 has 4001 characters"):
        client.chat.completions.create(model="any", stream=True, **said("x" * (MAX_MESSAGE_LENGTH + 1)))
    with pytest.raises(openai.InternalServerError):
        client.chat.completions.create(model="any", stream=True, **said("crash"))


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "messages: Field required"),
        ({"messages": None}, "must be a list"),
        ({"messages": [{"role": "system", "content": "Hi"}]}, "no message to reply to"),
        ({"messages": [{"role": "assistant"}, {"role": "user"}]}, "message 2: the content must be a string"),
        ({"messages": [{"role": ["user"], "content": "Hi"}]}, '"role" must be'),
        ({"messages": ["Hi"]}, "message 1 must be an object"),
        (said(["Hi"]), "each part"),
        (said([{"type": "text", "text": 1}]), "a text part"),
        (said([{"type": "text", "text": "x" * 3000}] * 2), "past the limit"),
        (said("a\ud800"), "not valid Unicode"),
        ({**said("Hi"), "n": 0}, "n: "),
        ({**said("Hi"), "n": 10**9}, "n: "),
        ({**said("Hi"), "stream": "\ud800"}, "stream: "),
    ],
)
def test_a_bad_request_names_its_cause(server, body, cause):
    response = server.http.post(ROUTE, content=json.dumps(body), headers={"Content-Type": "application/json"})
    assert cause in error_of(response, 400)["message"]


def test_a_lone_surrogate_in_what_is_not_read_does_no_harm(server):
    body = json.dumps({**said("Hi"), "model": "\ud800", "\udc00": "\ud800", "stream_options": {"\ud800": 1}})
    response = server.http.post(ROUTE, content=body, headers={"Content-Type": "application/json"})
    assert response.json()["model"] == "krpds"
