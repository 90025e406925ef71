"""The rig file's settings for a RealSense source."""

from typing import Literal

from pydantic import Field

from steel_inventory.domain.validation import SettingsPath, StrictModel


class L515Settings(StrictModel):
    type: Literal["l515"]
    serial: str = Field(min_length=1)
    external_trigger: bool = False
    exposure: int = Field(
        default=100, ge=1
    )  # in the SDK's units, taken to be 0.1 ms: 100 hides 50 Hz flicker
    gain: int = Field(default=256, ge=0)
    white_balance_k: int = Field(default=4600, ge=0)
    preset: Literal["no_ambient_light", "low_ambient_light", "max_range", "short_range"] = "short_range"
    min_distance_mm: int = Field(default=250, ge=0)
    latency_sec: float = Field(
        default=0.1, ge=0, le=2
    )  # from the end of an exposure to its arrival at the computer
    stall_sec: float = Field(default=2.0, gt=0, le=30)  # a stream that is silent this long has failed


class RecordingSettings(StrictModel):
    """A .bag file of the RealSense SDK, played in a loop."""

    type: Literal["realsense_recording"]
    path: SettingsPath
