"""Keep Python's garbage collector away from a large graph."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 500_000  # objects


@contextmanager
def collector_paused() -> Iterator[None]:
    """Indexing makes millions of objects that all stay, and the collector would keep visiting them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
        if was_enabled and gc.get_count()[0] > _MANY:
            gc.collect()  # once now, or a later turn would pay for a visit in each generation
    finally:
        if was_enabled:
            gc.enable()
