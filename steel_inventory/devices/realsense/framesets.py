"""The SDK's framesets: how fresh their parts are, and their pixels."""

import time
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from steel_inventory.devices.realsense.registration import aligner_ignores, distorted
from steel_inventory.domain.arrays import Depth
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics


@dataclass
class StreamClock:
    """When one stream's newest frame reached the computer.

    A frameset repeats the last frame of a stream that has stalled, so only a new frame number counts.
    The camera's own clock wraps every 71 minutes and is never used for this.
    """

    arrived: float = float("-inf")
    wraps: int = 0
    _number: int | None = None
    _device_ms: float = 0.0

    def note(self, sdk: Any, frame: Any, live: bool) -> None:
        number, device_ms = frame.get_frame_number(), frame.get_timestamp()
        if live and number == self._number:
            return
        self.wraps += live and device_ms < self._device_ms - 60_000
        self._number, self._device_ms, self.arrived = number, device_ms, time.monotonic()
        arrival = sdk.frame_metadata_value.time_of_arrival
        if live and frame.supports_frame_metadata(arrival):
            # It may have waited in the SDK's queues. The cap keeps a step of the wall clock from mattering.
            self.arrived -= min(max(time.time() - frame.get_frame_metadata(arrival) / 1000, 0), 1)


def aligned_depth(aligned: Any) -> Depth:
    """Millimetres. An L515 counts quarters of one, other models whole ones: the frame says which."""
    depth = aligned.get_depth_frame()
    return cv2.multiply(np.asarray(depth.get_data()), np.array([depth.get_units() * 1000.0]))


def to_frame(sdk: Any, aligned: Any, arrived: float, frame_id: str) -> Frame:
    """Copies, because a view of the SDK's memory would starve its pool of 16 frames."""
    color = aligned.get_color_frame()
    pixels = np.array(color.get_data())
    lens = color.profile.as_video_stream_profile().get_intrinsics()
    intrinsics = Intrinsics(lens.fx, lens.fy, lens.ppx, lens.ppy, tuple(lens.coeffs))
    depth = aligned_depth(aligned)
    return Frame(
        color=cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        if color.profile.format() == sdk.format.rgb8
        else pixels,
        depth=distorted(depth, intrinsics) if aligner_ignores(sdk, lens.model) else depth,
        intrinsics=intrinsics,
        stamp_ns=time.time_ns() - int((time.monotonic() - arrived) * 1e9),
        frame_id=frame_id,
    )


def valid_share(frameset: Any) -> float:
    return round(float((np.asarray(frameset.get_depth_frame().get_data())[::8, ::8] > 0).mean()), 2)
