"""A Gardasoft RT lighting controller on RS-232."""

import re
import termios
from typing import Literal

import serial
from pydantic import Field

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.validation import SettingsPath, StrictModel

_REPLY_SEC = 1.0
_ERRORS = {
    1: "a value is invalid; check the channel",
    2: "it does not know the command; check that it is an RT controller",
    3: "it could not read a number; check the cable",
    4: "it expected other arguments; check that it is an RT controller",
    5: "it clamped the level; check the light's rating in the controller",
    19: "the light has no rating; set one in the controller",
    44: "it is too hot; let it cool",
}


class GardasoftLight(StrictModel):
    type: Literal["gardasoft"]
    port: SettingsPath
    channel: int = Field(default=1, ge=1, le=8)

    def set_level(self, level: float) -> None:
        """The port is opened each time, so a replugged adapter just works. Nothing is saved to its flash."""
        command = f"RS{self.channel},{max(1, round(100 * level)) if level else 0}"
        try:
            with serial.Serial(str(self.port), 115200, timeout=_REPLY_SEC, write_timeout=_REPLY_SEC) as port:
                # GR also clears the last error, and shows those that arose between commands.
                replies = self._ask(port, command) + self._ask(port, "GR")
        except (OSError, termios.error) as error:
            raise DeviceError(
                f"light: {self.port} failed ({error}); check the cable and the dialout group"
            ) from error
        for code in map(int, re.findall(rb"Err\s*(\d+)", replies)):
            if code:
                raise DeviceError(f"light: {command} gave Err {code}: {_ERRORS.get(code, 'see its manual')}")

    def _ask(self, port: serial.Serial, command: str) -> bytes:
        port.write(f"{command}\r".encode())
        reply: bytes = port.read_until(b">", 1024)
        if not reply.endswith(b">"):
            raise DeviceError(
                f"light: {self.port} did not answer {command}; check the controller's power and cable"
            )
        return reply
