"""Conversations in which the bot's own replies are fed back."""

from krpds.research.evaluation.backing import Backing


def replies(bot, *texts):
    """Every reply must be backed by the graph."""
    messages, said = [], []
    for text in texts:
        messages.append({"role": "user", "content": text})
        said.append(bot.reply(messages))
        assert not Backing(bot.graph).faults(said[-1])
        messages.append({"role": "assistant", "content": said[-1].text})
    return said


def talk(bot, *texts):
    return replies(bot, *texts)[-1]


def quotes(reply):
    return [reply.text[slice(*fact.span)] for fact in reply.facts]


def names(reply):
    """The first cell of each row that a query found."""
    return [row[0] for row in reply.result["rows"]]
