"""Score the verifier on model-written drafts: `python benchmarks/drafts`.

In `drafts.txt`, "# file" names the table, and a case is "question | draft | T", or "... | F words;words"
for a false draft, whose mended text must have none of those words. Every third case is held out.
"""

from collections import Counter
from pathlib import Path

from krpds import Bot, Graph

HERE = Path(__file__).parent


def main() -> None:
    counts = {"development": Counter[str](), "held out": Counter[str]()}
    number = 0
    for line in (HERE / "drafts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            bot = Bot(Graph.load(HERE / line[2:]))
            continue
        number += 1
        question, draft, label = (p.replace("\\n", "\n").replace("¦", "|") for p in line.split(" | "))
        verdict = bot.verify(question, draft)
        if label == "T":
            outcome = "right" if verdict.ok else "true draft changed"
        else:
            stays = verdict.ok or any(words in verdict.text for words in label[2:].split(";"))
            outcome = "falsehood passed or written" if stays else "right"
        counts["development" if number % 3 else "held out"][outcome] += 1
    for part, outcomes in counts.items():
        print(part, dict(outcomes))


if __name__ == "__main__":
    main()
