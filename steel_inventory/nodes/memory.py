"""Keeping a process that handles full frames both small and quick."""

import ctypes
import gc
import time

from steel_inventory.perception.runtime import Network

_LIBC = ctypes.CDLL(None)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGEST_REUSED_BYTES = 32 << 20  # glibc allows no more
_KEPT_WHILE_BUSY_BYTES = 512 << 20
_BUSY_CPU_SEC = 0.1  # between two calls
_TRIM_AT_LEAST_EVERY_SEC = 30.0


def reuse_freed_memory() -> None:
    """The kernel clears each page that it hands out, which takes longer than filling it with a frame."""
    _LIBC.mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
    _LIBC.mallopt(_M_TRIM_THRESHOLD, _KEPT_WHILE_BUSY_BYTES)
    # glibc gives each thread a heap, and each heap would keep room for the most frames that it ever held.
    _LIBC.mallopt(_M_ARENA_MAX, 1)
    # So would each network. On this heap they are as quick, and share their room.
    Network.keeps_its_memory = False


class MemoryReturn:
    """Gives freed memory back to the system, once the work that would use it again is over."""

    def __init__(self) -> None:
        gc.collect()
        gc.freeze()  # so that each collection looks only at what came after the start
        self._cpu_sec, self._trimmed, self._has_worked = time.process_time(), time.monotonic(), True

    def __call__(self) -> None:
        is_busy = time.process_time() - self._cpu_sec > _BUSY_CPU_SEC
        is_overdue = time.monotonic() - self._trimmed > _TRIM_AT_LEAST_EVERY_SEC
        if is_busy or self._has_worked or is_overdue:
            # rclpy leaves messages in cycles, and Python collects by their number, not their size.
            gc.collect()
        if is_overdue or (self._has_worked and not is_busy):
            _LIBC.malloc_trim(0)
            self._trimmed = time.monotonic()
        self._cpu_sec, self._has_worked = time.process_time(), is_busy
