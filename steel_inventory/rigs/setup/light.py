"""The rig file's light."""

from typing import Literal

from pydantic import Field

from steel_inventory.devices.lights.gardasoft import GardasoftLight
from steel_inventory.devices.lights.pwm import PwmLight
from steel_inventory.domain.validation import StrictModel


class SimulatedLight(StrictModel):
    type: Literal["simulated"]


class LightSettings(StrictModel):
    dimmer: PwmLight | GardasoftLight | SimulatedLight = Field(discriminator="type")
    off_after_sec: float = Field(default=60.0, gt=0)  # without a command, as when the rig's node has died
