"""Whether a conversation's last reply is the bot's own: the one that it gives to the messages before."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import cache

from krpds.conversation.memory import Memory
from krpds.messages import Turn
from krpds.reply import Reply

Replier = Callable[[Sequence[Turn], Callable[[], bool]], Reply]  # given a way to tell that it spoke last

_KEPT = 2048


class Authorship:
    def __init__(self) -> None:
        self._given = Memory[int](_KEPT)

    def reply(self, turns: Sequence[Turn], today: date, replier: Replier) -> Reply:
        found = []

        @cache
        def spoke_last() -> bool:
            found.append(self._spoke_last(turns, today, replier))
            return found[0]

        reply = replier(turns, spoke_last)
        if all(found):
            self._given.put(hash((*turns, today)), hash(reply.text.strip()))
        return reply

    def _spoke_last(self, turns: Sequence[Turn], today: date, replier: Replier) -> bool:
        if len(turns) < 3 or turns[-2].by_user or not turns[-3].by_user:
            return False
        given = self._given.get(hash((*turns[:-2], today)))
        given = given or hash(replier(turns[:-2], lambda: True).text.strip())
        return given == hash(turns[-2].text.strip())
