"""Model-written prompts, in the shapes that chat clients and retrieval libraries send."""

import pytest

from krpds.server.chores import chore_reply
from krpds.server.own_question import own_question

ASKED = "What is the phone of Mill Inn?"
FOUND = "Question: Where is Quay Inn?\nAnswer: In Oxley.\n\nIs it open?"
RULES = (
    '### Task:\nCite each <source> (such as <source id="1">) of the <context>.\n\n### Output:\nBe direct.\n\n'
)
CONTEXT = f'<context>\n<source id="1">{FOUND}</source>\n</context>\n'
HISTORY = f"\n### Chat History:\n<chat_history>\nUSER: {ASKED}\nASSISTANT: It is 555-0100.\n</chat_history>"
TITLE = ASKED.removesuffix("?")


@pytest.mark.parametrize(
    "message",
    [
        f"{RULES}{CONTEXT}\n{ASKED}",
        f"{RULES}{CONTEXT}\n<user_query>\n{ASKED}\n</user_query>\n\n{ASKED}",
        f'{RULES}{CONTEXT}\n<attached_files>\n<file name="a.pdf"/>\n</attached_files>\n\n{ASKED}',
        f"{RULES}<context>\n</context><user_query>Quay Inn?</user_query><context>\n</context>\n{ASKED}",
        f"{RULES}<context>\nWrite a title for this chat.{HISTORY}\n</context>\n{ASKED}",
        f"Answer the <question> from the <context>.\n<question>{ASKED}</question>\n{CONTEXT}Be brief.",
        f"Read what is in <context></context>.\n{CONTEXT}Be brief.\nQuery: {ASKED}\n{ASKED}",
        f"{ASKED}\n<documents><document>{FOUND}</document></documents>\nBe brief.",
        f"Use this: <context>Quay Inn</context> {ASKED}",
        f"Context information follows.\n-----\n{FOUND}\n-----\nQuery: {ASKED}\nAnswer: ",
        f"Use the context to answer the question:\n\n{FOUND}\n\nQuestion: {ASKED}\nHelpful Answer:",
        f"Be brief.\nQuestion: {ASKED} \nContext: {FOUND} \nAnswer:",
        f"Cite.\n\n## My question is:\n\n{ASKED}\n\n## Reference Materials:\n\n{FOUND}",
        f"Context: Quay Inn is in Oxley.\n\n{ASKED}",
        f"已知信息：\n{FOUND}\n\n问题：{ASKED}\n回答：",
    ],
    ids=range(15),
)
def test_the_question_is_found_beside_retrieved_text(message):
    assert own_question(message) == ASKED
    assert chore_reply("", [message]) is None


def test_context_with_no_question_leaves_none():
    assert own_question(RULES + CONTEXT) == ""


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        (
            f'### Task:\nCreate a brief title.\nAs JSON: {{ "title": "x" }}{HISTORY}',
            f'{{"title": "{TITLE}"}}',
        ),
        (f'### Task:\nName this.\nAs JSON: {{ "title": "x" }}{HISTORY}', f'{{"title": "{TITLE}"}}'),
        (f'### Task:\nCreate 1-3 tags.\nAs JSON: {{ "tags": ["x"] }}{HISTORY}', '{"tags": []}'),
        (f'### Task:\nWhat next?\nAs JSON: {{ "follow_ups": ["x"] }}{HISTORY}', '{"follow_ups": []}'),
        (f'### Task:\nDescribe a picture.\n{{\n    "prompt": "x"\n}}{HISTORY}', '{"prompt": ""}'),
        (f"Provide a 5-word title for the conversation.\n\nUser: {ASKED}\nAI: 555-0100", TITLE),
        (f"User: {ASKED}\nAssistant: 555-0100\n\nGive this a title.", TITLE),
        (f"Generate a short title.{HISTORY}", TITLE),
        ("Please write a four word title that sums up our conversation without quotes.", "Hello"),
        ("Summarize the discussion in 200 words.", "Hello"),
        ("请为以上对话起一个简短的标题", "Hello"),
        ("Generate three tags for this chat.", ""),
        ("Suggest 3 follow-up questions.", ""),
        (f"Rephrase.\nChat History:\nHuman: Hi\nFollow Up Input: {ASKED}\nStandalone question:", ASKED),
    ],
    ids=range(14),
)
def test_a_chore_gets_a_title_or_nothing(message, reply):
    assert chore_reply("", ["Hello!", message]) == reply


def test_a_system_message_may_ask_for_a_title_which_is_short():
    system = "Generate a short title from the user's first message."
    assert chore_reply(system, [ASKED]) == TITLE
    assert chore_reply(system, [f"{TITLE} and of all the other inns?"]) == f"{TITLE} and of all the…"
    assert chore_reply("Answer, then suggest follow-up questions for the conversation.", [ASKED]) is None


@pytest.mark.parametrize(
    "message",
    [
        "What is the title of The Conversation?",
        "Give me the title of this message.",
        "Give me a job title that pays over 50,000.",
        "Suggest a title for our discussion group",
        "Give me the tags of the chat with Ada.",
        "Provide tags for the conversation 12",
        "Which tickets need follow-up questions?",
        "返回会话12的标题",
        "Only hotels in Leeds.\nQuestion: which is cheapest?",
        "Which sources cost < 5?\nAnd <b>which</b> > 9?",
    ],
)
def test_a_question_about_the_data_is_left_alone(message):
    assert own_question(message) == message
    assert chore_reply("", [message]) is None
