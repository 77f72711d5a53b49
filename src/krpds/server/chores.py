"""What a chat client asks for its own use: a title, tags, follow-up questions. None gets a fact."""

import json
import re
from collections.abc import Sequence

from krpds.server.own_question import around, own_question

_READ = 2000  # characters at each end of a message, where a template has its instructions
_OPENING = 250  # of a system message; later on, a persona may be told to add a title to its answers
_TITLE_LENGTH = 48

# A column may be called "title" or "tags". So a chore asks for something new, and about the talk itself.
_ABOUT_THE_TALK = re.compile(
    r"(?i:\b(?:this|our|the|above|following|user's) (?:\w{1,12} )?)"
    r"(?:conversation|chat|dialog|dialogue|discussion|message|prompt|query)"
    r"(?= ?(?:[^\w #]|$)"
    r"| (?:a|above|and|as|based|below|briefly|history|in|into|so|that|to|using|with|without)\b)"
    r"|(?:这段|这次|本次|以上|上述|上面|以下|下面|我们|用户|一下)的?(?:对话|会话|聊天)(?!\s?\d)|这句话"
)
_MAKE = r"(?i)\b(?:generate|create|write|provide|produce|suggest|propose|give|come up with|summari[sz]e)\b"
_MAKE_ZH = r"(?:生成|创建|起|取|拟|写|总结|概括|返回|给出|推荐)[^。？\n]{0,30}"
_TITLE = re.compile(rf"{_MAKE}[^.?\n]{{0,60}}\ban? [^.?\n]{{0,60}}\btitle\b|{_MAKE_ZH}(?:标题|主题)")
_SUMMARY = re.compile(
    r"(?i)\bsummari[sz]e (?:the|this|our) (?:conversation|chat|discussion)\b|总结一下(?:对话|会话|聊天)"
)
_LIST = re.compile(
    rf"{_MAKE}(?! (?:me )?(?:the|all)\b)[^.?\n]{{0,60}}\b(?:tags|keywords|follow[- ]?ups?)\b"
    rf"|{_MAKE_ZH}(?:标签|关键词|后续问题|追问)"
)
_FOLLOW_UPS = re.compile(rf"{_MAKE}[^.?\n]{{0,40}}\bfollow[- ]?up questions\b")
_REPHRASE = re.compile(
    r"(?is)follow.up (?:input|message|question)[:>](.{1,2000})\n<?standalone question[:>]\s*$"
)
_JSON_KEY = re.compile(r'\{\s{0,9}"(\w{1,30})": ?(\[?)')
_USER_LINE = re.compile(r"(?im)^[^\w\n]{0,4}(?:user|human|prompt|用户)[:：]\s{0,4}(\S.*)")
_TRANSCRIPT = re.compile(r"(?im)^[^\w\n]{0,4}(?:assistant|ai|助手)[:：]")


def chore_reply(system: str, asked: Sequence[str]) -> str | None:
    """The reply if the last of the user's messages is a chore, or the system message sets one; else None."""
    last = asked[-1] if asked else ""
    if rephrased := _REPHRASE.search(last[-_READ:]):
        return rephrased[1].strip()  # the client will ask it next
    outside = around(last, "chat_history")
    has_history = len(outside) > 1 and "</context>" not in "".join(outside)
    is_task = has_history and last.startswith("### Task:") and "</user_query>" not in last
    request = _ends("\n".join(outside) if is_task else own_question(last))
    about_talk = has_history or _ABOUT_THE_TALK.search(request) or _TRANSCRIPT.search(request)
    key = _JSON_KEY.search(request)
    if about_talk and (_TITLE.search(request) or _SUMMARY.search(request) or (key and key[1] == "title")):
        title = _title(last, *asked[:-1][:1])
        return json.dumps({key[1]: title}, ensure_ascii=False) if key else title
    if is_task or (about_talk and _LIST.search(request)) or _FOLLOW_UPS.match(request):
        return json.dumps({key[1]: [] if key[2] else ""}) if key else ""
    opening = system[:_OPENING]
    if len(asked) < 2 and _TITLE.search(opening) and _ABOUT_THE_TALK.search(opening):
        return _title(last or system, last)
    return None


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}"


def _title(transcript: str, first_message: str = "") -> str:
    """The start of the user's first message, so that it holds nothing from the data."""
    line = _USER_LINE.search(transcript)
    title = " ".join((line[1] if line else own_question(first_message))[:_READ].split()).strip('"?？.。!！ ')
    if len(title) > _TITLE_LENGTH:
        title = title[:_TITLE_LENGTH].rsplit(" ", 1)[0] + "…"
    return title or "Chat"
