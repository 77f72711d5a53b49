"""How often a small LLM gets a given value wrong, before the verifier and after it.

    python benchmarks/llm_wording.py [--questions 60] [--seed 0] [--details FILE]
    python benchmarks/llm_wording.py --serve PORT    # only serve the model, to try --llm-url

The model is served on loopback and asked through `Bot`, as any other server would be. Texts are judged by
their words against the facts that the model was given, with none of the verifier's code. Whether those were
the right facts is the selector's score, and is not measured here.
"""

import argparse
import contextlib
import json
import logging
import random
import re
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from logging.handlers import BufferingHandler
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from krpds import Bot, Graph
from krpds.cli.options import SAMPLE_GRAPH
from krpds.llm.client import THINKING_TOKENS
from krpds.research.evaluation.backing import Backing

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FORMS = (
    "What is the {relation} of {name}?",
    "Tell me the {relation} of {name}.",
    "What's {name}'s {relation}?",
)
NOUNS = {"nearby": "nearby place", "seats": "number of seats", "year opened": "opening year"}
FAULTS = ("wrong", "missing", "unsupported")
OUTCOMES = ("kept", "mended", "replaced", "no_draft")


class Endpoint(HTTPServer):
    """Greedy chat completions. `last` is the data of the latest request, and its draft."""

    def __init__(self, name, port=0):
        super().__init__(("127.0.0.1", port), Completions)
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self.last = None

    def complete(self, request):
        prompt = self.tokenizer.apply_chat_template(
            request["messages"], add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        limit = request["max_completion_tokens"] - THINKING_TOKENS  # these models do not think
        output = self.model.generate(**prompt, max_new_tokens=limit, do_sample=False)
        written = output[0, prompt["input_ids"].shape[1] :]
        text = self.tokenizer.decode(written, skip_special_tokens=True).strip()
        reason = "stop" if written[-1] == self.tokenizer.eos_token_id else "length"
        self.last = json.loads(request["messages"][-1]["content"]), text
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": reason}
        return {"object": "chat.completion", "model": request["model"], "choices": [choice]}


class Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(self.server.complete(request)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def questions(graph, count, seed):
    """Each asks for one relation of one entity, and no two for the same."""
    skipped = graph.passage_relations | graph.alias_relations
    pairs = sorted({(triple.head, triple.relation) for triple in graph if triple.relation not in skipped})
    chance = random.Random(seed)
    chance.shuffle(pairs)
    return [chance.choice(FORMS).format(name=n, relation=NOUNS.get(r, r)) for n, r in pairs[:count]]


def words(text):
    return set(re.findall(r"[^\W\d_]+|\d+", text.lower()))


def fault(text, data):
    """A given value is absent if any word of it is. A number, or a capital inside a sentence, is foreign if
    the model was not given it. Both at once is a wrong value; either alone is missing, or unsupported.
    """
    values = [fact["value"] for fact in data["facts"]]
    absent = any(words(" ".join(v) if isinstance(v, list) else v) - words(text) for v in values)
    said = re.findall(r"\d+|(?<=[\w,;] )[A-Z][a-z]+", text)
    foreign = bool(words(" ".join(said)) - words(json.dumps(data, ensure_ascii=False)))
    return "wrong" if absent and foreign else "missing" if absent else "unsupported" if foreign else None


def outcome(draft, warnings, reply, built_in):
    if warnings:  # cut off, say, so the verifier never saw it
        return "no_draft"
    if reply.text == draft:
        return "kept"
    in_place = any(repair.after and repair.before not in ("", draft) for repair in reply.repairs)
    return "replaced" if reply.text == built_in.text and not in_place else "mended"


def measure(name, count, seed):
    """A row for each question; one that the bot does not answer from the graph has no draft."""
    graph = Graph.load(SAMPLE_GRAPH)
    warnings = BufferingHandler(capacity=100)
    logging.getLogger("krpds.llm.writer").addHandler(warnings)
    with Endpoint(name) as endpoint:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{endpoint.server_port}/v1"
        bot, plain, backing = (
            Bot(graph, llm_url=url, llm_model=name, llm_timeout=600),
            Bot(graph),
            Backing(graph),
        )
        for question in questions(graph, count, seed):
            endpoint.last = None
            warnings.flush()
            reply = bot.reply(question)
            row = {"question": question, "reply": reply.text}
            if reply.kind == "answer":
                data, draft = endpoint.last
                row |= {
                    "draft": draft,
                    "outcome": outcome(draft, warnings.buffer, reply, plain.reply(question)),
                    "before": fault(draft, data),
                    "after": fault(reply.text, data),
                    "unbacked": backing.faults(reply),
                    "reasons": [repair.reason for repair in reply.repairs],
                    "warnings": [record.getMessage() for record in warnings.buffer],
                }
            print(f"{row.get('outcome', 'not an answer'):13} {question}", file=sys.stderr)
            yield row
        endpoint.shutdown()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--llm", default=MODEL)
    parser.add_argument("--questions", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--details", type=Path, help="write every draft and reply here, as JSON lines")
    parser.add_argument("--serve", type=int, metavar="PORT", help="measure nothing, and serve the model")
    options = parser.parse_args()
    if options.serve is not None:
        with Endpoint(options.llm, options.serve) as endpoint, contextlib.suppress(KeyboardInterrupt):
            print(f"Serving at http://127.0.0.1:{endpoint.server_port}/v1", file=sys.stderr)
            endpoint.serve_forever()
        return
    rows = list(measure(options.llm, options.questions, options.seed))
    if options.details:
        options.details.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    drafted = [row for row in rows if "draft" in row]

    def tally(field, names):
        counted = Counter(row[field] for row in drafted)
        return {name: counted[name] for name in names}

    result = {
        "llm": options.llm,
        "seed": options.seed,
        "questions": len(rows),
        "drafts": len(drafted),
        "faulty_drafts": tally("before", FAULTS),
        "faulty_replies": tally("after", FAULTS),
        "unbacked_replies": sum(bool(row["unbacked"]) for row in drafted),
        "outcomes": tally("outcome", OUTCOMES),
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
