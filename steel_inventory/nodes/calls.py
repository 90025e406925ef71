"""Service calls with a deadline, and the core's errors carried across them."""

import threading
import time
from collections.abc import Callable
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


def serve(node: InventoryNode, service_type: Any, name: str, answer: Callable[[Any, Any], None]) -> None:
    """`answer` fills in the response, or raises one of the core's errors for the caller."""

    def callback(request: Any, response: Any) -> Any:
        try:
            answer(request, response)
        except (InputError, DeviceError, EndOfInput, OSError) as error:
            code = next(
                (code for code, kind in _ERRORS.items() if isinstance(error, kind)), Outcome.DEVICE_FAULT
            )
            response.outcome = Outcome(code=code, message=str(error).encode(errors="replace").decode())
        return response

    node.create_service(
        service_type,
        name,
        callback,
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
        self.name = name

    def is_ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def __call__(self, request: Any) -> Any:
        if not self._in_flight.acquire(timeout=self._timeout_sec):
            raise DeviceError(f"{self.name} is still busy with earlier calls; check that its node runs")
        try:
            return self._call(request)
        finally:
            self._in_flight.release()

    def _call(self, request: Any) -> Any:
        deadline = time.monotonic() + self._timeout_sec
        if not self._wait(self._client.wait_for_service, deadline):
            raise DeviceError(f"{self.name} is not offered; check that its node runs")
        answered = threading.Event()
        future = self._client.call_async(request)
        future.add_done_callback(lambda _: answered.set())
        if not self._wait(answered.wait, max(deadline, time.monotonic() + self._timeout_sec / 2)):
            self._client.remove_pending_request(future)
            raise DeviceError(f"{self.name} did not answer in time; check that its node runs")
        response = future.result()
        if response.outcome.code != Outcome.OK:
            raise _ERRORS[response.outcome.code](response.outcome.message)
        return response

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
