"""Real faults, on what the tests set up: a disk that fills, a network that fails, a clock that steps."""

import os
import select
import shutil
import socket
import socketserver
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from steel_inventory.domain.files import write_whole

_FAKETIME = sorted(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
# libfaketime 0.9.10 also shifts sleeps on the steady clock, which makes Python 3.11's time.sleep fail.
_PLAIN_SLEEP = """
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>
int clock_nanosleep(int clock, int flags, const void *until, void *left) {
    return syscall(SYS_clock_nanosleep, clock, flags, until, left) ? errno : 0;
}
"""


class Disk:
    """A folder that is a file system of its own, in memory. Only root can mount one."""

    def __init__(self, folder):
        self._folder = folder
        folder.mkdir(parents=True)
        self.can_fill = not self._mount("size=2g", "-t", "tmpfs", "tmpfs").returncode

    @contextmanager
    def full(self):
        for ledger in self._folder.glob("*.db"):  # or SQLite would write on into the room that its log holds
            with closing(sqlite3.connect(ledger, timeout=1)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        self._mount(f"remount,size={shutil.disk_usage(self._folder).used + 20_000_000}").check_returncode()
        with (self._folder / "filler").open("wb", buffering=0) as filler, suppress(OSError):
            while True:
                filler.write(bytes(1 << 20))
        yield
        (self._folder / "filler").unlink()
        self._mount("remount,size=2g").check_returncode()

    def close(self):
        if self.can_fill:
            shutil.copytree(self._folder, self._folder.with_name("data_at_the_end"))
            subprocess.run(["umount", "--lazy", self._folder], check=True)

    def _mount(self, options, *source):
        return subprocess.run(["mount", "-o", options, *source, self._folder], capture_output=True)


class Network(socketserver.ThreadingTCPServer):
    """A relay to a port of this computer."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self._far_port = self.server_address[1], port
        self._is_up, self._outages = threading.Event(), 0
        self._is_up.set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @contextmanager
    def lost(self):
        """Nothing is answered meanwhile. Whatever was on its way is lost, with its connection."""
        self._is_up.clear()
        yield
        self._outages += 1
        self._is_up.set()

    def finish_request(self, near, _):
        outages = self._outages
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._far_port)) as far:
            for end in near, far:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                sender = select.select([near, far], [], [])[0][0]
                data = sender.recv(1 << 20)
                self._is_up.wait()
                if not data or outages != self._outages:
                    return
                (far if sender is near else near).sendall(data)

    def close(self):
        self.shutdown()
        self.server_close()


class Clock:
    """The wall clock of the processes that are started with `environment`. It needs libfaketime."""

    can_step = bool(_FAKETIME)

    def __init__(self, folder):
        self._offset, self.environment = folder / "clock_offset", {}
        if self.can_step:
            sleep = folder / "plain_sleep.so"
            build = ["cc", "-shared", "-fPIC", "-o", sleep, "-xc", "-"]
            subprocess.run(build, input=_PLAIN_SLEEP, text=True, check=True)
            self._set(0)
            self.environment = {
                "LD_PRELOAD": f"{sleep} {_FAKETIME[0]}",
                "FAKETIME_TIMESTAMP_FILE": os.fspath(self._offset),
                "FAKETIME_CACHE_DURATION": "1",
                "FAKETIME_DONT_FAKE_MONOTONIC": "1",
                "FAKETIME_FORCE_MONOTONIC_FIX": "0",
                "NO_FAKE_STAT": "1",
            }

    @contextmanager
    def stepped(self, seconds):
        self._set(seconds)
        yield
        self._set(0)

    def _set(self, seconds):
        write_whole(self._offset, f"{seconds:+d}\n".encode())
