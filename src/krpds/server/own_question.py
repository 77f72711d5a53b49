"""Find the user's own question in a message that a client has filled with retrieved text."""

import re

_CONTEXT_TAGS = (  # the outer ones first
    "context chat_history history attached_files knowledge search_results retrieved_context references "
    "documents document sources source file"
).split()
_QUESTION_TAGS = ("user_query", "user_question", "user_input", "user_message", "question", "query")

_LINE = r"^[ \t#*]{0,8}"
_COLON = r"\*{0,2} ?[:：]\*{0,2}"
_CONTEXT = r"context|reference materials?|documents|sources|search results|上下文|参考资料|已知信息"
_MENTIONS_CONTEXT = re.compile(_CONTEXT, re.IGNORECASE)
_CONTEXT_LABEL = re.compile(rf"(?im){_LINE}(?:(?:{_CONTEXT}){_COLON}|context information)")
_QUESTION_LABEL = re.compile(
    rf"(?im)(?:{_LINE}(?:(?:user|user's|my) )?|answer the (?:following )?)(?:question|query)(?: is)?{_COLON}"
    rf"|{_LINE}(?:用户的?|我的)?问题是?{_COLON}"
)
_NEXT_SECTION = re.compile(
    rf"(?im){_LINE}(?:(?:\w{{1,10}} )?(?:answer|response)|回答|答案|{_CONTEXT}){_COLON}|^(?:#+ |---|===)"
)


def own_question(text: str) -> str:
    """The question alone, or the whole text if it holds no retrieved context."""
    if "</" in text:
        pieces = _outside_context(text)
        for piece in reversed(pieces):
            for name in _QUESTION_TAGS:
                if (question := _inside(piece, name)) is not None:
                    return question
        if len(pieces) > 1:
            return _likeliest(pieces)
    if "\n" not in text or not _MENTIONS_CONTEXT.search(text):
        return text
    if question := _labelled(text):
        return question
    last = text.strip().rpartition("\n\n")[2]
    return last if _CONTEXT_LABEL.match(text) and last.endswith(("?", "？")) else text


def around(text: str, name: str) -> list[str]:
    """The text before and after an element, or the whole text if it has none.

    It ends at the last closing tag, whatever the retrieved text holds. Instructions mention tags in
    passing, so an opening tag that starts a line is preferred.
    """
    opening, closing = _tags(text, name)
    if not opening:
        return [text]
    first = next((tag for tag in opening if text[tag.start() - 1 : tag.start()] in ("", "\n")), opening[0])
    return [text[: first.start()], text[closing[-1].end() :]]


def _tags(text: str, name: str) -> tuple[list[re.Match[str]], list[re.Match[str]]]:
    """The opening tags of that name that are closed later, and the closing tags."""
    tags = list(re.finditer(rf"<(/?){name}(?:\s[^<>]{{0,500}})?>", text)) if f"</{name}>" in text else []
    closing = [tag for tag in tags if tag[1]]
    return [tag for tag in tags if closing and not tag[1] and tag.start() < closing[-1].start()], closing


def _outside_context(text: str) -> list[str]:
    pieces = [text]
    for name in _CONTEXT_TAGS:
        pieces = [part for piece in pieces for part in around(piece, name)]
    return pieces


def _inside(text: str, name: str) -> str | None:
    opening, closing = _tags(text, name)
    return text[opening[-1].end() : closing[-1].start()].strip() if opening else None


def _labelled(text: str) -> str:
    """What follows "Question:". The context may have such labels too, so the one farthest from it counts."""
    labels = list(_QUESTION_LABEL.finditer(text))
    if not labels:
        return ""
    context = _CONTEXT_LABEL.search(text)
    for label in (*labels[: bool(context and context.start() > labels[0].start())], labels[-1]):
        end = _NEXT_SECTION.search(text, label.end())
        if question := text[label.end() : end.start() if end else None].strip():
            return "\n".join(dict.fromkeys(question.split("\n")))  # a client may add the message again
    return ""


def _likeliest(pieces: list[str]) -> str:
    """The last piece that asks or has a label; failing that the last, since instructions come first."""
    texts = [text for text in map(str.strip, reversed(pieces)) if text and not text.startswith("### Task:")]
    for text in texts:
        if (question := _labelled(text)) or text.endswith(("?", "？")):
            return question or text
    return texts[0] if texts else ""
