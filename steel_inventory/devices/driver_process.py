"""A camera's driver in a small process of its own, so that an SDK that crashes or hangs costs only its views.

The process has no ROS. A call goes over a socket, and its answer comes back through a file in memory.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from steel_inventory.devices.camera import CameraSource
from steel_inventory.devices.health import Health
from steel_inventory.domain.arrays import Depth
from steel_inventory.domain.errors import DeviceError, EndOfInput, InputError
from steel_inventory.domain.frames import Frame

_METHODS = ("grab", "peek", "health", "close")  # each has its own line, since they may run at once
_ITS_OWN_ERRORS = (InputError, DeviceError, EndOfInput, OSError)
_RESTART_SEC = 1.0
_CLOSE_SEC = 8.0
_PR_SET_PDEATHSIG = 1


class _Line:
    """One end of the way for one call at a time."""

    def __init__(self, calls: Connection, answers: int) -> None:
        self.calls, self._answers = calls, FileIO(answers, "r+")
        self._turn = threading.Lock()

    def ask(self, arguments: tuple[object, ...], patience_sec: float | None) -> Any:
        """The result, or the error that the call raised."""
        with self._turn:
            self.calls.send(arguments)
            if not self.calls.poll(patience_sec):
                raise TimeoutError
            self.calls.recv_bytes()
            self._answers.seek(0)
            return pickle.load(self._answers)

    def answer(self, method: Callable[..., object]) -> None:
        arguments = self.calls.recv()
        try:
            result = method(*arguments)
        except _ITS_OWN_ERRORS as error:
            result = error
        self._answers.seek(0)
        pickle.dump(result, self._answers, protocol=5)  # which writes pixels without copying them first
        self.calls.send_bytes(b"")

    def close(self) -> None:
        with self._turn:
            self.calls.close()
            self._answers.close()


class _Driver:
    """One life of the process. It ends with the thread that made it."""

    def __init__(self) -> None:
        self.lines: dict[str, _Line] = {}
        far_ends, descriptors = [], []
        for method in _METHODS:
            (near, far), answers = Pipe(), os.memfd_create(method)
            self.lines[method] = _Line(near, answers)
            far_ends.append(far)
            descriptors += [far.fileno(), answers]
        command = [sys.executable, "-m", __name__, *map(str, descriptors)]
        self.process = subprocess.Popen(command, pass_fds=descriptors, start_new_session=True)
        for far in far_ends:
            far.close()

    def call(self, method: str, arguments: tuple[object, ...], patience_sec: float | None) -> Any:
        try:
            result = self.lines[method].ask(arguments, patience_sec)
        except TimeoutError:
            self.process.kill()
            raise DeviceError(f"its driver hung for {patience_sec:g} s, and is being started again") from None
        except (EOFError, OSError):
            raise DeviceError("its driver has died, and is being started again") from None
        if isinstance(result, Exception):
            raise result
        return result

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        for line in self.lines.values():
            line.close()


class DriverProcess(CameraSource):
    def __init__(self, open_camera: Callable[[], CameraSource | None], hung_after_sec: float) -> None:
        """`open_camera` is pickled, and runs in each new process."""
        self._open_camera, self._hung_after_sec = open_camera, hung_after_sec
        self._driver: _Driver | None = None
        self._fault = ""  # why there is no driver, unless it is still starting
        self._tried, self._closed = threading.Event(), threading.Event()
        threading.Thread(target=self._supervise, daemon=True).start()

    def grab(self, not_before: float) -> Frame:
        frame: Frame = self._call("grab", not_before)
        return frame

    def peek(self) -> Depth:
        depth: Depth = self._call("peek")
        return depth

    def health(self) -> Health:
        if not self._tried.is_set():
            return Health("warning", "starting", starting=True)
        try:
            health: Health = self._call("health")
        except DeviceError as error:
            return Health("error", str(error))
        return health

    def close(self) -> None:
        self._closed.set()
        if driver := self._driver:
            with suppress(DeviceError):
                driver.call("close", (), _CLOSE_SEC)
            driver.process.kill()

    def _call(self, method: str, *arguments: object) -> Any:
        self._tried.wait(self._hung_after_sec)
        if (driver := self._driver) is None:
            raise DeviceError(self._fault or "its driver is still starting")
        return driver.call(method, arguments, self._hung_after_sec)

    def _supervise(self) -> None:
        while not self._closed.is_set():
            try:
                self._run_driver()
            except _ITS_OWN_ERRORS as error:
                self._fault = str(error)
            self._driver = None
            self._tried.set()
            self._closed.wait(_RESTART_SEC)

    def _run_driver(self) -> None:
        driver = _Driver()
        try:
            driver.call(_METHODS[0], (self._open_camera,), None)
            self._driver = driver
            self._tried.set()
            if not self._closed.is_set():
                status = driver.process.wait()
                self._fault = f"its driver has died with status {status}, and is being started again"
        finally:
            driver.end()


def _serve(descriptors: list[int]) -> None:
    # Otherwise a driver that hangs would keep the camera from the next rig.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    pairs = zip(descriptors[::2], descriptors[1::2], strict=True)
    lines = [_Line(Connection(calls), answers) for calls, answers in pairs]
    opened: list[CameraSource] = []
    lines[0].answer(lambda open_camera: opened.append(open_camera()))
    for camera in opened:
        first, *others = zip(lines, (getattr(camera, method) for method in _METHODS), strict=True)
        for line_and_method in others:
            threading.Thread(target=_keep_answering, args=line_and_method).start()
        _keep_answering(*first)


def _keep_answering(line: _Line, method: Callable[..., object]) -> NoReturn:
    try:
        while True:
            line.answer(method)
    except (EOFError, ConnectionError):
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError):
        _serve([int(argument) for argument in sys.argv[1:]])
