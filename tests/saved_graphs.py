"""Write small graph files, and say what they load as."""

import json
from collections import Counter


def saved(folder, files):
    """Each content is bytes, text, or a value to write as JSON."""
    for name, content in files.items():
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [folder / name for name in files]


def said(graph):
    return {"|".join(triple.bare) for triple in graph}


def kinds(graph):
    return dict(Counter(record.kind for record in graph.store.records()))
