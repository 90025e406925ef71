"""The shared memory that killed nodes leave behind, until the computer restarts."""

import fcntl
import re
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

_LOCK_SUFFIX = "_el"
_SETTLED_SEC = 2.0  # a newer lock file may not have been locked yet


def remove_abandoned_segments(folder: Path = Path("/dev/shm")) -> None:
    """Each is 24 MB. Fast DDS holds the lock of a file beside it for as long as its process lives."""
    for lock_file in folder.glob(f"fast*_{'[0-9a-f]' * 16}{_LOCK_SUFFIX}"):
        # It is in use, another user's, or another node has just removed it.
        with suppress(OSError), lock_file.open("rb") as lock:
            if time.time() - lock_file.stat().st_mtime > _SETTLED_SEC:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                lock_file.with_name(lock_file.name.removesuffix(_LOCK_SUFFIX)).unlink(missing_ok=True)
                lock_file.unlink()


def hold_abandoned_ports(folder: Path = Path("/dev/shm")) -> list[BinaryIO]:
    """Locks that keep Fast DDS off the ports of killed nodes, for as long as the returned files are open.

    It would make a new port under the old number. But it does not always notice a death: not if the listener
    was between two messages, nor after the clock has stepped back. Other processes then go on writing to the
    old port, and the restarted node never hears them.
    """
    held: list[BinaryIO] = []
    for port in _mapped_ports(folder):
        with suppress(OSError), ExitStack() as closing:  # it is in use, or was closed in good order
            lock = closing.enter_context((folder / f"{port}{_LOCK_SUFFIX}").open("rb"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            closing.pop_all()
            held.append(lock)
    return held


def _mapped_ports(folder: Path) -> set[str]:
    """Those that some process still has open."""
    port, found = re.compile(rf"{re.escape(str(folder))}/(fast\w+_port\d+)$", re.MULTILINE), set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            found.update(port.findall((process / "maps").read_text(errors="replace")))
    return found
