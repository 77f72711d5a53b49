"""Small files, written in one line: `@pets.csv name,age / Rex,3` is pets.csv with two lines."""

from krpds import Graph


def write(folder, text):
    paths = []
    for part in f" {text}".split(" @")[1:]:
        name, _, body = part.partition(" ")
        paths.append(folder / name)
        paths[-1].write_text(body.strip().replace(" / ", "\n") + "\n", encoding="utf-8")
    return paths


def load(folder, text, schema=None):
    if schema is not None:
        (folder / "schema.toml").write_text(f"version = 1\n{schema}", encoding="utf-8")
    return Graph.load(write(folder, text), layout="table", schema=schema and folder / "schema.toml")


def links(graph):
    relations = (relation for kind in graph.store.schema.kinds.values() for relation in kind.relations)
    return {f"{r.kind}.{r.name}>{'|'.join(r.targets)}" for r in relations if r.type == "link"}


def facts(graph, label):
    return {relation: [triple.tail for triple in found] for relation, found in graph.outgoing(label).items()}
