"""The paper's case study: three models on the contexts of its Tables 1 and 5, from text alone."""

import re
from collections.abc import Sequence

from krpds.linking.inputs import inputs_from_text
from krpds.linking.linker import Linker
from krpds.reply import Reply
from krpds.research.corpora.dialogue import Dialogue
from krpds.research.evaluation.table3_text import markdown_table
from krpds.research.paper.model import PaperModel
from krpds.research.paper.settings import PRESETS

CASE_SYSTEMS = ("bart", "bart-know", "paper")
# The paper prints these in English only; a model put them back into Chinese. Then the turns to reply to.
_CASES = {
    "Table 1": (
        (
            "我很喜欢南锣鼓巷，它是北京的时尚地标之一。",
            "是啊，所以年轻人，尤其是文艺青年，来北京都会去那里。",
            "去那里一般玩多久？",
        ),
        (1, 3),
    ),
    "Table 5": (
        (
            "南锣鼓巷作为北京的时尚地标之一，很值得一去。",
            "而且它是一条既有小资情调又有老北京韵味的胡同。",
            "游玩1小时 - 2小时也正好，不会让人觉得累。",
            "是的，逛完这里还可以去旁边的恭王府。",
            "恭王府是清代规模最大的一座王府，确实值得一看。",
            "门票是多少钱来着？",
        ),
        (5, 6),
    ),
}
_MARKUP = re.compile(r"[\\|<>*_`\[\]~&]")


def case_study(models: Sequence[PaperModel]) -> str:
    """Markdown. The models have one graph."""
    graph = models[0].graph
    linker = Linker(graph)
    parts = ["# Case study", "Protocol text-only, verifier off. The contexts are translated from the paper."]
    for title, (texts, replied_to) in _CASES.items():
        parts.append(f"## {title}")
        for turn in replied_to:
            turns = Dialogue(texts, ()).context(turn)
            linked = linker.link(turns)
            inputs = inputs_from_text(turns, linked, graph)
            rows = [_cells(model, model.reply(inputs, linked, linker, None)) for model in models]
            parts += [f"> {' / '.join(texts[:turn])}", markdown_table(["System", "Reply", "Path"], rows)]
    return "\n\n".join(parts) + "\n"


def _cells(model: PaperModel, reply: Reply) -> list[str]:
    name = PRESETS[model.network.settings.preset] + (", reduced" if model.training.reduced else "")
    paths = (
        fact.path[0][0] + "".join(f" → {relation} → {tail[:30]}" for _, relation, tail in fact.path)
        for fact in reply.facts
    )
    return [_MARKUP.sub(r"\\\g<0>", " ".join(cell.split())) for cell in (name, reply.text, "; ".join(paths))]
