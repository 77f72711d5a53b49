"""Write the shipped graphs again, after a change to a network: python -m krpds.research.networks.graphs"""

import shutil
from pathlib import Path

from krpds.model import part_folders
from krpds.reasoning.encoder import DEFAULT_ENCODER, fetch
from krpds.reasoning.onnx_bert import GRAPH, graph_weights, prepare
from krpds.reasoning.runtime import SHIPPED_GRAPHS
from krpds.research.networks.bart import load_bart
from krpds.research.networks.encoder import encoder_graph
from krpds.research.networks.parser import ParserNetwork
from krpds.research.networks.saving import Exportable
from krpds.research.networks.selector import SelectorNetwork
from krpds.storage import write_atomically


def networks_in(folder: Path | None) -> list[Exportable]:
    path, parser_path = part_folders(folder)
    return [SelectorNetwork.load(path), load_bart(path)[0], ParserNetwork.load(parser_path)]


def write_shipped_graphs(out: Path) -> None:
    for network in networks_in(None):
        network.write_graphs(out, network.layout.graphs)
    write_atomically(out / GRAPH.name, encoder_graph(graph_weights(prepare(fetch(DEFAULT_ENCODER)))))


if __name__ == "__main__":
    shutil.rmtree(SHIPPED_GRAPHS, ignore_errors=True)
    write_shipped_graphs(SHIPPED_GRAPHS)
