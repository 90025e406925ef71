"""A dimmer outlives its driver, so a small process switches it off if the driver is killed."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import TypeAdapter

from steel_inventory.devices.lights.gardasoft import GardasoftLight
from steel_inventory.devices.lights.pwm import PwmLight
from steel_inventory.domain.errors import DeviceError

Dimmer = PwmLight | GardasoftLight
_DISMISSED = b"off already"


@contextmanager
def switched_off_afterwards(light: Dimmer) -> Iterator[None]:
    command = [sys.executable, "-m", __name__, light.model_dump_json()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as guard:
        try:
            yield
        finally:
            light.set_level(0)  # if this fails, the guard tries again
            guard.communicate(_DISMISSED)


if __name__ == "__main__":
    for ignored in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ignored, signal.SIG_IGN)
    if sys.stdin.buffer.read() != _DISMISSED:
        try:
            TypeAdapter[Dimmer](Dimmer).validate_json(sys.argv[1]).set_level(0)
        except DeviceError as error:
            sys.exit(f"error: the light may still be on. {error}")
