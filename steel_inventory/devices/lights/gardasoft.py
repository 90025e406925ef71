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
    **dict.fromkeys((8, 12), "its memory was corrupt and has been cleared; set the light's rating again"),
    **dict.fromkeys((19, 129), "the light has no rating; set one in the controller"),
    **dict.fromkeys((21, 22, 23, 132), "it could not sense the light; check the light's cable"),
    **dict.fromkeys((40, 41, 45, 131), "too much current flows; check the light and its cable for a short"),
    **dict.fromkeys((44, 46, 47, 130), "it is too hot; let it cool"),
    139: "its SafePower training failed; check the light and the power supply",
    140: "it switched the light off for too high a duty cycle; check the channel's mode",
}
_HARMLESS = (0, 128, 138)  # no error; a light was connected and works; SafePower training has finished
_REPORT = re.compile(r"Err\s*(?P<error>\d+)|Evt\s*(?P<channel>\d+)\s*,\s*(?P<event>\d+)")


class GardasoftLight(StrictModel):
    type: Literal["gardasoft"]
    port: SettingsPath
    channel: int = Field(default=1, ge=1, le=8)

    def set_level(self, level: float) -> None:
        """The port is opened each time, so a replugged adapter just works. Nothing is saved to its flash."""
        command = f"RS{self.channel},{max(1, round(100 * level)) if level else 0}"
        try:
            with serial.Serial(str(self.port), 115200, timeout=_REPLY_SEC, write_timeout=_REPLY_SEC) as port:
                # GR reads and clears the last event, which is how faults between commands come to light.
                replies = self._ask(port, command) + self._ask(port, "GR")
        except (OSError, termios.error) as error:
            raise DeviceError(
                f"light: {self.port} failed ({error}); check the cable and the dialout group"
            ) from error
        faults = []
        for report in _REPORT.finditer(replies.decode(errors="replace")):
            code = int(report["error"] or report["event"])
            if code not in _HARMLESS:
                source = f"{command} gave" if report["error"] else "the controller reports"
                where = f" on channel {report['channel']}" if int(report["channel"] or 0) else ""
                faults.append(f"{source} {report[0]}{where}: {_ERRORS.get(code, 'see its manual')}")
        if faults:
            raise DeviceError(f"light: {'; '.join(faults)}")

    def _ask(self, port: serial.Serial, command: str) -> bytes:
        port.write(f"{command}\r".encode())
        reply: bytes = port.read_until(b">", 1024)
        if not reply.endswith(b">"):
            raise DeviceError(
                f"light: {self.port} did not answer {command}; check the controller's power and cable"
            )
        return reply
