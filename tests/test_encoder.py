"""The sentence encoder on its two runtimes."""

import os
import shutil
import subprocess
import sys
from random import Random

import numpy as np
import pytest
import torch
from transformers import DistilBertConfig, DistilBertModel

from krpds import KrpdsError
from krpds.cli.options import SAMPLE_GRAPH
from krpds.reasoning import onnx_bert
from krpds.reasoning.encoder import DEFAULT_ENCODER, SentenceEncoder, fetch, shared_encoder
from krpds.research.networks.encoder import TorchEncoder

TEXTS = ["", "phone", "When does X open?", "X的门票多少钱？", "Caf\u00e9 🙂 " * 40]
ODD = [
    "<s>",
    "</s>",
    " <mask>",
    "<unk>",
    " ",
    "\t",
    "\0",
    "\u0301",
    "\u200d",
    "▁",
    "ﬁ",
    "㍿",
    "Ａ",
    "𠮷",
    "\ue000",
]


@pytest.fixture(scope="module")
def exact():
    return SentenceEncoder(network=TorchEncoder)


def test_int8_gives_nearly_the_states_that_transformers_gives(exact):
    ours = shared_encoder(DEFAULT_ENCODER)
    for text in TEXTS:
        assert ours.vector((text,)) @ exact.vector((text,)) > 0.99
        assert np.allclose(ours.word_vector(text), exact.word_vector(text))


def test_a_texts_own_pieces_give_the_tokens_of_the_whole_vocabulary(exact):
    ours, random = shared_encoder(DEFAULT_ENCODER), Random(0)
    lines = [
        line for path in SAMPLE_GRAPH.parent.glob("*.jsonl") for line in path.read_text("utf-8").splitlines()
    ]
    parts = [*ODD * 20, *(line[random.randrange(len(line)) :][:9] for line in lines)]
    for text in [*TEXTS, *lines, *("".join(random.choices(parts, k=8)) for _ in range(1000))]:
        assert ours.tokens(text) == exact.tokens(text), ascii(text)


def test_it_is_prepared_once_and_again_if_a_file_changes_or_the_cache_fails(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(onnx_bert, "prepare", lambda _: made.append(1) or {"rows": np.full(9999, len(made))})
    monkeypatch.setenv("KRPDS_CACHE", str(tmp_path))
    for name in ("model.safetensors", "tokenizer.json"):
        (tmp_path / name).touch()

    def number():
        return onnx_bert._prepared(tmp_path)["rows"][0]

    assert [number(), number()] == [1, 1]
    os.utime(tmp_path / "model.safetensors", (0, 0))
    assert [number(), number()] == [2, 2]
    [path] = tmp_path.rglob("*.npz")
    whole = path.read_bytes()
    for count, damaged in enumerate([b"", b"\x80", whole[:-99], whole[:9000] + b"\xff" + whole[9001:]], 3):
        path.write_bytes(damaged)
        assert [number(), number()] == [count, count]
    monkeypatch.setenv("KRPDS_CACHE", str(path))  # no folder can be made inside a file
    assert [number(), number()] == [7, 8]


def test_a_texts_states_do_not_depend_on_its_batch():
    encoder = shared_encoder(DEFAULT_ENCODER)
    words = ["red", "green", "blue", "long", "open", "door", "city", "park", "day", "book"]
    texts = words + [f"Where is the {first} {second}?" for first in words for second in words[:3]]
    encoder.states_by_text.clear()
    alone = [encoder.states(text) for text in texts]
    encoder.states_by_text.clear()
    encoder.encode(texts)
    assert all(
        np.array_equal(states, encoder.states(text)) for states, text in zip(alone, texts, strict=True)
    )


def test_an_encoder_that_is_not_a_bert_still_loads_and_a_damaged_one_is_named(tmp_path):
    shutil.copy(fetch(DEFAULT_ENCODER) / "tokenizer.json", tmp_path)
    model = DistilBertModel(
        DistilBertConfig(vocab_size=250_002, dim=4, n_layers=1, n_heads=1, hidden_dim=4)
    ).eval()
    model.save_pretrained(tmp_path)
    encoder = SentenceEncoder(str(tmp_path))
    expected = model(torch.tensor([encoder.tokens("phone").ids])).last_hidden_state[0].detach().numpy()
    assert np.allclose(encoder.states("phone"), expected, atol=4e-3)

    shutil.copy(fetch(DEFAULT_ENCODER) / "config.json", tmp_path)
    with pytest.raises(KrpdsError, match=r"cannot load the sentence encoder.*copy the folder again"):
        SentenceEncoder(str(tmp_path))


def test_a_truncated_download_gives_the_command_that_mends_it(tmp_path, monkeypatch):
    shutil.copy(fetch(DEFAULT_ENCODER) / "config.json", tmp_path)
    (tmp_path / "model.safetensors").write_text('{"version": "1.0", "trunc')
    monkeypatch.setattr("krpds.reasoning.encoder.fetch", lambda name: tmp_path)
    with pytest.raises(KrpdsError, match=f"hf download {DEFAULT_ENCODER} .* --force-download"):
        SentenceEncoder()


def test_a_turn_imports_no_torch_and_turns_telemetry_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = (
        "import os, sys; from krpds import Bot, Graph;"
        "reply = Bot(Graph.from_triples([('Depot', 'phone', '555-0100')])).reply('Phone of Depot?');"
        "print(reply.kind, 'torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    printed = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert printed.split() == ["answer", "False", "1"]
