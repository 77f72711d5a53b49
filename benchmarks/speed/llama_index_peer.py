"""Index a triples file with LlamaIndex's property graph index and no LLM, and retrieve for one question.

    python llama_index_peer.py TRIPLES.jsonl ENCODER QUESTION

It is given the least work that the index allows: each distinct name or value is embedded once, in batches of
like length, and there are no text chunks.
"""

import json
import sys
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE
from llama_index.core import PropertyGraphIndex, Settings
from llama_index.core.graph_stores import EntityNode, Relation, SimplePropertyGraphStore
from llama_index.core.indices.property_graph import ImplicitPathExtractor, VectorContextRetriever
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import SimpleVectorStore
from llama_index.embeddings.huggingface import HuggingFaceEmbedding


def main(file: str, encoder: str, question: str) -> None:
    rows = [json.loads(line) for line in Path(file).read_text().splitlines()]
    Settings.llm = None
    model = HuggingFaceEmbedding(encoder, embed_batch_size=64, device="cpu", cache_folder=HF_HUB_CACHE)
    names = sorted({row[end] for row in rows for end in ("head", "tail")}, key=len)
    nodes = {name: EntityNode(name=name) for name in names}
    store, vectors = SimplePropertyGraphStore(), SimpleVectorStore()
    store.upsert_nodes(list(nodes.values()))
    store.upsert_relations(
        [
            Relation(label=r["relation"], source_id=nodes[r["head"]].id, target_id=nodes[r["tail"]].id)
            for r in rows
        ]
    )
    embedded = zip(nodes.values(), model.get_text_embedding_batch(names), strict=True)
    vectors.add([TextNode(id_=node.id, embedding=vector) for node, vector in embedded])
    index = PropertyGraphIndex.from_existing(
        store, vectors, embed_model=model, kg_extractors=[ImplicitPathExtractor()]
    )
    retriever = VectorContextRetriever(store, include_text=False, embed_model=model, vector_store=vectors)
    found = index.as_retriever([retriever]).retrieve(question)
    if not found:
        sys.exit("nothing was retrieved")
    print(*(node.text for node in found), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
