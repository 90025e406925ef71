"""Making very many objects without the garbage collector walking through them again and again."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def bulk_work() -> Iterator[None]:
    """A site's lines hold no cycles, yet looking for some takes a third of the time of working them out."""
    if not gc.isenabled():  # whoever switched it off switches it on again, perhaps at this very moment
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def set_aside_from_collecting() -> None:
    """Whatever lives now is left out of later collections, each of which would hold up a page."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    atexit.unregister(gc.unfreeze)
    atexit.register(gc.unfreeze)  # or extension modules report their objects as leaked
