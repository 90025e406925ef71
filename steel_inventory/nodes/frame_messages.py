"""Frames to and from ROS messages."""

from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from steel_inventory.devices.image_messages import color_from, depth_from, intrinsics_from, stamp_ns
from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame
from steel_inventory.msg import View


def header(stamp: int, frame_id: str = "") -> Any:
    return Header(stamp=Time(sec=stamp // 10**9, nanosec=stamp % 10**9), frame_id=frame_id)


def header_of(frame: Frame) -> Any:
    return header(frame.stamp_ns, frame.frame_id)


def image_message(pixels: Array, stamped: Any) -> Any:
    pixels = np.ascontiguousarray(pixels)
    height, width = pixels.shape[:2]
    encoding = "16UC1" if pixels.dtype == np.uint16 else "bgr8"
    message = Image(header=stamped, height=height, width=width, encoding=encoding, step=pixels[0].nbytes)
    # Assigning to `data` would check every element in Python on Humble: over a second for 1080p.
    message.data.frombytes(pixels.data.cast("B"))
    return message


def camera_info(frame: Frame) -> Any:
    """Without a lens its matrices are zero, which is how ROS marks a camera that is not calibrated."""
    info = CameraInfo(header=header_of(frame), height=frame.color.shape[0], width=frame.color.shape[1])
    info.distortion_model, info.d = "plumb_bob", [0.0] * 5
    if (lens := frame.intrinsics) is not None:
        info.d = [*lens.distortion, *info.d][:5]
        info.k = [lens.fx, 0.0, lens.cx, 0.0, lens.fy, lens.cy, 0.0, 0.0, 1.0]
        info.r = np.eye(3).ravel()
        info.p = [lens.fx, 0.0, lens.cx, 0.0, 0.0, lens.fy, lens.cy, 0.0, 0.0, 0.0, 1.0, 0.0]
    return info


def view_message(frame: Frame) -> Any:
    view = View(
        color=image_message(frame.color, header_of(frame)),
        camera_info=camera_info(frame),
        simulated=frame.simulated,
        pose=[] if frame.pose is None else frame.pose.ravel().tolist(),
    )
    view.name = frame.name.encode(errors="replace").decode()
    if frame.depth is not None:
        view.depth = image_message(frame.depth, header_of(frame))
    return view


def frame_from(view: Any) -> Frame:
    return Frame(
        color=color_from(view.color),
        depth=depth_from(view.depth) if view.depth.height else None,
        intrinsics=intrinsics_from(view.camera_info),
        stamp_ns=stamp_ns(view.color),
        frame_id=view.color.header.frame_id,
        name=view.name,
        simulated=view.simulated,
        pose=np.reshape(view.pose, (4, 4)) if len(view.pose) == 16 else None,
    )
