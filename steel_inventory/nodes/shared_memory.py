"""Removing the shared memory that killed nodes left behind: 24 MB each, until the computer restarts."""

import fcntl
import time
from contextlib import suppress
from pathlib import Path

_LOCK_SUFFIX = "_el"
_SETTLED_SEC = 2.0  # a newer lock file may not have been locked yet


def remove_abandoned_segments(folder: Path = Path("/dev/shm")) -> None:
    """Fast DDS keeps a lock file beside each segment, and holds the lock for as long as its process lives."""
    for lock_file in folder.glob(f"fast*_{'[0-9a-f]' * 16}{_LOCK_SUFFIX}"):
        # It is in use, another user's, or another node has just removed it.
        with suppress(OSError), lock_file.open("rb") as lock:
            if time.time() - lock_file.stat().st_mtime > _SETTLED_SEC:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                lock_file.with_name(lock_file.name.removesuffix(_LOCK_SUFFIX)).unlink(missing_ok=True)
                lock_file.unlink()
