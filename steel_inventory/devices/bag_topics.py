"""Finding the cameras among a bag's topics."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

RECORDS_TOPIC = "inspection_records"  # JSON in a String, which any bag reader can decode
IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_REALSENSE_COLOR = re.compile(r"(.*)/color/image_(raw|rect_color)(/compressed)?")
_NOT_COLOR = re.compile(r"depth|infra|confidence|marked")


@dataclass(frozen=True)
class CameraTopics:
    name: str
    color: str
    depth: str | None  # aligned to colour; depth in the depth sensor's own frame is of no use
    info: str | None


def find_cameras(types_by_topic: Mapping[str, str]) -> list[CameraTopics]:
    """Cameras under realsense2_camera's names with any prefix; without those, any other colour images."""
    images = sorted(topic for topic, kind in types_by_topic.items() if kind in IMAGE_TYPES)

    def first(*topics: str) -> str | None:
        return next((topic for topic in topics if topic in types_by_topic), None)

    cameras: dict[str, CameraTopics] = {}
    for found in filter(None, map(_REALSENSE_COLOR.fullmatch, images)):
        prefix = found[1]
        depth = f"{prefix}/aligned_depth_to_color/image_raw"
        topics = CameraTopics(
            name=prefix,
            color=found[0],
            depth=first(depth, f"{depth}/compressedDepth", f"{depth}/compressed"),
            info=first(f"{prefix}/color/camera_info", f"{prefix}/aligned_depth_to_color/camera_info"),
        )
        cameras.setdefault(prefix, topics)  # raw sorts before its compressed copy
    if not cameras:
        for topic in (topic for topic in images if not _NOT_COLOR.search(topic)):
            name = topic.removesuffix("/compressed")
            cameras.setdefault(
                name, CameraTopics(name, topic, None, first(f"{name.rpartition('/')[0]}/camera_info"))
            )
    return list(cameras.values())
