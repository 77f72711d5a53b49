"""The sentence encoder on its two runtimes."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from transformers import DistilBertConfig, DistilBertModel

from krpds import KrpdsError
from krpds.reasoning.encoder import DEFAULT_ENCODER, SentenceEncoder, _fetch, shared_encoder
from krpds.reasoning.torch_encoder import TorchEncoder

TEXTS = ["", "phone", "When does X open?", "X的门票多少钱？", "Caf\u00e9 🙂 " * 40]


def test_onnx_runtime_gives_the_states_that_transformers_gives():
    ours, theirs = shared_encoder(DEFAULT_ENCODER), SentenceEncoder(network=TorchEncoder)
    for text in TEXTS:
        assert np.allclose(ours.states(text), theirs.states(text), atol=4e-3)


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
    shutil.copy(_fetch(DEFAULT_ENCODER) / "tokenizer.json", tmp_path)
    model = DistilBertModel(
        DistilBertConfig(vocab_size=250_002, dim=4, n_layers=1, n_heads=1, hidden_dim=4)
    ).eval()
    model.save_pretrained(tmp_path)
    encoder = SentenceEncoder(str(tmp_path))
    expected = model(torch.tensor([encoder.tokens("phone").ids])).last_hidden_state[0].detach().numpy()
    assert np.allclose(encoder.states("phone"), expected, atol=4e-3)

    shutil.copy(_fetch(DEFAULT_ENCODER) / "config.json", tmp_path)
    with pytest.raises(KrpdsError, match=r"cannot load the sentence encoder.*copy the folder again"):
        SentenceEncoder(str(tmp_path))


def test_a_truncated_download_gives_the_command_that_mends_it(tmp_path, monkeypatch):
    (tmp_path / "tokenizer.json").write_text('{"version": "1.0", "trunc')
    monkeypatch.setattr("krpds.reasoning.encoder._fetch", lambda name: tmp_path)
    with pytest.raises(KrpdsError, match=f"hf download {DEFAULT_ENCODER} .* --force-download"):
        SentenceEncoder()


def test_a_turn_imports_no_transformers_and_turns_telemetry_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    program = (
        "import os, sys; from krpds import Bot, Graph;"
        "reply = Bot(Graph.from_triples([('Depot', 'phone', '555-0100')])).reply('Phone of Depot?');"
        "print(reply.kind, 'transformers' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    printed = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert printed.split() == ["answer", "False", "1"]
