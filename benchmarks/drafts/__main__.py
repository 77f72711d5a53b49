"""Score the verifier on model-written drafts: `python benchmarks/drafts [development] [held-out]`.

In each file, "# file" names a table in `tables`. A case is "messages | draft | T", or "... | F words;words"
for a false draft, whose mended text must have none of those words. " // " parts the messages; ¦ is a bar.
"""

import sys
from collections import Counter
from pathlib import Path

from krpds import Bot, Graph

HERE = Path(__file__).parent
ROLES = ("user", "assistant")


def score(part: str) -> Counter[str]:
    counts = Counter[str]()
    for line in (HERE / f"{part}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            bot = Bot(Graph.load(HERE / "tables" / line[2:]))
            continue
        said, draft, label = (p.replace("\\n", "\n").replace("¦", "|") for p in line.split(" | "))
        messages = [{"role": ROLES[n % 2], "content": text} for n, text in enumerate(said.split(" // "))]
        verdict = bot.verify(messages, draft)
        if label == "T":
            counts["true, kept" if verdict.ok else "true, changed"] += 1
        else:
            stays = verdict.ok or any(words in verdict.text for words in label[2:].split(";"))
            counts["false, passed or written" if stays else "false, mended"] += 1
    return counts


if __name__ == "__main__":
    for name in sys.argv[1:] or ("development", "held-out"):
        print(name, dict(sorted(score(name).items())))
