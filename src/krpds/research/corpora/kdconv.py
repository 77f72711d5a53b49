"""KdConv (Zhou et al., ACL 2020): Chinese dialogues on travel, film and music."""

import json
from pathlib import Path

from krpds.errors import KrpdsError
from krpds.research.corpora.dialogue import Corpus, Dialogue
from krpds.store import Graph, Triple

DOMAINS = ("travel", "film", "music")


def load_kdconv(data: Path, domain: str, split: str) -> Corpus:
    """One split. Travel has its graph file; for film and music the graph is the split's own triples."""
    path = data / "kdconv" / domain / f"{split}.json"
    if not path.is_file():
        raise KrpdsError(f"{path}: not found; run `krpds data` to download KdConv, or set KRPDS_DATA")
    try:
        dialogues = [_dialogue(record["messages"]) for record in json.loads(path.read_bytes())]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise KrpdsError(f"{path}: not a KdConv split ({error})") from error
    if domain == "travel":
        graph = Graph.load(path.with_name("kb_travel.json"))
    else:
        # Sorted, because the order of first use would give away which fact a dialogue says next.
        used = {bare for dialogue in dialogues for gold in dialogue.gold for bare in gold}
        graph = Graph(Triple(*bare, path.name) for bare in sorted(used))
    return Corpus(f"kdconv/{domain}/{split}", graph, dialogues)


def _dialogue(messages: list[dict[str, object]]) -> Dialogue:
    texts, gold = [], []
    for message in messages:
        texts.append(str(message["message"]))
        attrs = message.get("attrs")
        triples = (
            [(a["name"], a["attrname"], a["attrvalue"]) for a in attrs] if isinstance(attrs, list) else []
        )
        gold.append([(head.strip(), relation.strip(), tail.strip()) for head, relation, tail in triples])
    return Dialogue(texts, gold)
