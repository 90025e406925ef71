"""Service calls with a deadline, and the core's errors carried across them.

A call to a node in the same process is handed over in memory, and DDS never sees it.
"""

import threading
import time
import traceback
from collections.abc import Callable
from concurrent import futures
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.qos import QoSProfile, qos_profile_services_default

from steel_inventory.domain.errors import DeviceError, EndOfInput, InputError
from steel_inventory.msg import Outcome
from steel_inventory.nodes.base import InventoryNode

_VIEWS_IN_FLIGHT = 2
_ERRORS: dict[int, type[Exception]] = {
    Outcome.BAD_INPUT: InputError,
    Outcome.DEVICE_FAULT: DeviceError,
    Outcome.END_OF_INPUT: EndOfInput,
}


def _qos(service_type: Any, is_server: bool) -> Any:
    """DDS keeps what it has sent, up to its depth, and a view is 10 MB."""
    sent = service_type.Response if is_server else service_type.Request
    return (
        QoSProfile(depth=1 if is_server else _VIEWS_IN_FLIGHT)
        if "view" in sent.get_fields_and_field_types()
        else qos_profile_services_default
    )


class _Service:
    """It answers one call at a time, whichever way that came."""

    def __init__(self, node: InventoryNode, service_type: Any, answer: Callable[[Any, Any], None]) -> None:
        self._node, self._type, self._answer = node, service_type, answer
        self._turn, self._thread = threading.Lock(), futures.ThreadPoolExecutor(1)

    def respond(self, request: Any, response: Any) -> Any:
        try:
            with self._turn:
                self._answer(request, response)
        except (InputError, DeviceError, EndOfInput, OSError) as error:
            code = next(
                (code for code, kind in _ERRORS.items() if isinstance(error, kind)), Outcome.DEVICE_FAULT
            )
            response.outcome = Outcome(code=code, message=str(error).encode(errors="replace").decode())
        return response

    def call(self, request: Any, timeout_sec: float) -> Any:
        """None if it does not answer in time. It works on its own thread, so that the caller can give up."""
        future = self._thread.submit(self._respond_to_neighbour, request)
        try:
            return future.result(timeout_sec)
        except futures.TimeoutError:
            future.cancel()
            return None

    def _respond_to_neighbour(self, request: Any) -> Any:
        try:
            return self.respond(request, self._type.Response())
        except Exception as error:  # alone, the node would exit; here that would take the whole rig with it
            self._node.get_logger().error(traceback.format_exc())
            raise DeviceError(f"{self._node.get_name()} failed: {error!r}") from error


_IN_THIS_PROCESS: dict[str, _Service] = {}  # by full name


def serve(node: InventoryNode, service_type: Any, name: str, answer: Callable[[Any, Any], None]) -> None:
    """`answer` fills in the response, or raises one of the core's errors for the caller."""
    service = _IN_THIS_PROCESS[node.resolve_service_name(name)] = _Service(node, service_type, answer)
    node.create_service(
        service_type,
        name,
        service.respond,
        qos_profile=_qos(service_type, True),
        callback_group=MutuallyExclusiveCallbackGroup(),
    )


class Caller:
    """For use from a worker thread. Deadlines run on the steady clock, whatever a bag does to ROS time."""

    def __init__(self, node: InventoryNode, service_type: Any, name: str, timeout_sec: float) -> None:
        self._client = node.create_client(
            service_type,
            name,
            qos_profile=_qos(service_type, False),
            callback_group=MutuallyExclusiveCallbackGroup(),
        )
        self._timeout_sec, self._stopping = timeout_sec, node.stopping
        self._in_flight = threading.Semaphore(_VIEWS_IN_FLIGHT)
        self.name, self._full_name = name, node.resolve_service_name(name)

    def is_ready(self) -> bool:
        return self._full_name in _IN_THIS_PROCESS or bool(self._client.service_is_ready())

    def __call__(self, request: Any) -> Any:
        if not self._in_flight.acquire(timeout=self._timeout_sec):
            raise DeviceError(f"{self.name} is still busy with earlier calls; check that its node runs")
        try:
            return self._call(request)
        finally:
            self._in_flight.release()

    def _call(self, request: Any) -> Any:
        neighbour = _IN_THIS_PROCESS.get(self._full_name)
        response = neighbour.call(request, self._timeout_sec) if neighbour else self._call_over_dds(request)
        if response is None:
            raise DeviceError(f"{self.name} did not answer in time; check that its node runs")
        if response.outcome.code != Outcome.OK:
            raise _ERRORS[response.outcome.code](response.outcome.message)
        return response

    def _call_over_dds(self, request: Any) -> Any:
        deadline = time.monotonic() + self._timeout_sec
        if not self._wait(self._client.wait_for_service, deadline):
            raise DeviceError(f"{self.name} is not offered; check that its node runs")
        answered = threading.Event()
        future = self._client.call_async(request)
        future.add_done_callback(lambda _: answered.set())
        if not self._wait(answered.wait, max(deadline, time.monotonic() + self._timeout_sec / 2)):
            self._client.remove_pending_request(future)
            return None
        return future.result()

    def _wait(self, happens_within: Callable[[float], bool], deadline: float) -> bool:
        """A node that is stopping does not wait for one that has already stopped."""
        while not happens_within(0.2):
            if time.monotonic() > deadline or (self._stopping.is_set() and not self.is_ready()):
                return False
        return True


def wait_until_offered(callers: list[Caller], timeout_sec: float, stopping: threading.Event) -> list[str]:
    """The names of the services that are still absent."""
    deadline = time.monotonic() + timeout_sec
    while True:
        absent = [caller.name for caller in callers if not caller.is_ready()]
        if not absent or time.monotonic() > deadline or stopping.wait(0.1):
            return absent
