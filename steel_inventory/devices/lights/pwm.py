"""A dimmer on a Linux PWM output."""

import os
import time
from pathlib import Path
from typing import Literal

from pydantic import Field

from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.validation import SettingsPath, StrictModel

BANDS_UNDER_HZ = 20_000  # slower dimming draws bands on the pictures
_UDEV_SEC = 2.0


class PwmLight(StrictModel):
    type: Literal["pwm"]
    chip: SettingsPath = Path("/sys/class/pwm/pwmchip0")
    channel: int = Field(default=0, ge=0)
    frequency_hz: int = Field(default=25_000, ge=1, le=1_000_000)

    def set_level(self, level: float) -> None:
        period = round(1e9 / self.frequency_hz)
        try:
            self._export()
            if self._read("period") != period:
                if self._read("duty_cycle"):
                    self._write("duty_cycle", 0)  # the kernel refuses a period shorter than the duty cycle
                self._write("period", period)
            self._make_high_mean_on()  # the kernel takes a polarity only once there is a period
            self._write("duty_cycle", round(level * period))
            self._write("enable", 1)  # also at level 0: a disabled output may rest high
        except (OSError, ValueError) as error:
            cure = "check the chip and channel, the board's PWM overlay, and that this user may write there"
            raise DeviceError(f"light: {self._output} refused ({error}); {cure}") from error

    @property
    def _output(self) -> Path:
        return self.chip / f"pwm{self.channel}"

    def _export(self) -> None:
        if self._output.exists():
            return
        (self.chip / "export").write_text(str(self.channel))
        # udev grants access a moment after the folder appears.
        deadline = time.monotonic() + _UDEV_SEC
        while not os.access(self._output / "enable", os.W_OK) and time.monotonic() < deadline:
            time.sleep(0.02)

    def _make_high_mean_on(self) -> None:
        polarity = self._output / "polarity"
        if polarity.read_text().strip() == "normal":
            return
        self._write("enable", 0)
        try:
            polarity.write_text("normal")
        except OSError as error:
            raise DeviceError(
                f"light: {self._output} is inverted, and cannot be made normal ({error}); use another output"
            ) from error

    def _read(self, name: str) -> int:
        return int((self._output / name).read_text())

    def _write(self, name: str, value: int) -> None:
        (self._output / name).write_text(str(value))
        if (taken := self._read(name)) != value:
            raise DeviceError(
                f"light: {self._output / name} was set to {value} but reads {taken}; change frequency_hz"
            )
