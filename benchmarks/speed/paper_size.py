"""The `paper` preset at the size of Chinese BART-base, with random weights, held to a reference's length."""

from dataclasses import replace

import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from krpds import Graph
from krpds.linking.inputs import inputs_from_text
from krpds.linking.linker import Linker
from krpds.messages import Conversation, read_turns
from krpds.research.paper.backbone import bart_from
from krpds.research.paper.model import PaperModel, Training, build_network
from krpds.research.paper.settings import PaperSettings
from krpds.research.paper.tokenising import Specials, Tokeniser

_SIDE = {"layers": 6, "attention_heads": 12, "ffn_dim": 3072}


class PaperSized:
    def __init__(self, graph: Graph) -> None:
        tokenizer = Tokenizer.from_file(hf_hub_download("google-bert/bert-base-chinese", "tokenizer.json"))
        specials = Specials(*map(tokenizer.token_to_id, ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[SEP]")))
        tokeniser = Tokeniser(tokenizer, specials)
        tokeniser.unspoken.append(specials.end)  # so that it writes until its limit
        sides = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in _SIDE.items()}
        torch.manual_seed(0)
        torch.set_num_threads(1)  # threads that wait would count as its time
        bart = bart_from({"model_type": "bart", "vocab_size": len(tokeniser), "d_model": 768, **sides})
        network = build_network(PaperSettings(), tokeniser, bart, graph).eval()
        self._model = PaperModel(network, Training("", "", "", False, 0, 0, 0), graph)
        self._linker = Linker(graph)

    def reply(self, messages: Conversation, reference: str) -> None:
        """A turn from text alone, with no verifier."""
        network, turns = self._model.network, read_turns(messages)
        network.settings = replace(network.settings, reply_tokens=len(network.tokeniser.encode(reference)))
        linked = self._linker.link(turns)
        self._model.reply(inputs_from_text(turns, linked, self._model.graph), linked, self._linker, None)
