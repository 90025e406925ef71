"""A ROS 2 bag as a camera. It is read as a stream, without ROS."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from steel_inventory.devices.bag_topics import RECORDS_TOPIC, CameraTopics, find_cameras
from steel_inventory.devices.camera import CameraSource
from steel_inventory.devices.image_messages import color_from, depth_from, intrinsics_from, stamp_ns
from steel_inventory.devices.pairing import Pairing
from steel_inventory.domain.errors import EndOfInput, InputError
from steel_inventory.domain.format_1 import upgraded_inspection
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.record_json import from_json


class Bag:
    def __init__(self, path: Path) -> None:
        self.path = path.parent if path.name == "metadata.yaml" else path
        if not path.exists():
            raise InputError(f"{path}: no such bag")
        with self._reading():
            # Humble's bags carry no message definitions.
            self._reader = AnyReader([self.path], default_typestore=get_typestore(Stores.ROS2_HUMBLE))
            self._reader.open()
        self.topics = self._reader.topics

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        connections = [connection for connection in self._reader.connections if connection.topic in topics]
        with self._reading():
            for connection, _, raw in self._reader.messages(connections) if connections else ():
                yield connection.topic, self._reader.deserialize(raw, connection.msgtype)

    def records(self) -> list[Inspection]:
        """The inspections of the rig that recorded the bag."""
        topics = [name for name in self.topics if name.rpartition("/")[2] == RECORDS_TOPIC]
        with self._reading():
            rows = [json.loads(message.data) for _, message in self.messages(topics)]
            return [
                from_json(Inspection, row if "format" in row else upgraded_inspection(row)) for row in rows
            ]

    def close(self) -> None:
        self._reader.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # a damaged bag surfaces as whatever its database or decompressor raises
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"{self.path}: not a ROS 2 bag, or cut off or damaged ({cause})") from error


class BagCamera(CameraSource):
    """Each grab gives the next colour frame of any camera in the bag."""

    def __init__(self, path: Path) -> None:
        self._bag = Bag(path)
        topics = self._bag.topics
        self._cameras = find_cameras(
            {name: topic.msgtype or "" for name, topic in topics.items() if topic.msgcount}
        )
        self.records = self._bag.records()
        if not (self._cameras or self.records):
            self.close()
            held = ", ".join(f"{name} ({topic.msgtype}, {topic.msgcount})" for name, topic in topics.items())
            raise InputError(
                f"{path}: no colour images, such as /camera/color/image_raw. It holds: {held or 'nothing'}"
            )
        self.frames = sum(topics[camera.color].msgcount for camera in self._cameras)
        self._infos: dict[str | None, Any] = {}
        self._pairs = self._read_pairs()

    def grab(self, not_before: float) -> Frame:
        try:
            camera, color, depth = next(self._pairs)
        except StopIteration:
            raise EndOfInput from None
        info = self._infos.get(camera.info)
        try:
            return Frame(
                color=color_from(color),
                depth=None if depth is None else depth_from(depth),
                intrinsics=None if info is None else intrinsics_from(info),
                stamp_ns=stamp_ns(color),
                frame_id=color.header.frame_id,
                name=camera.name,
            )
        except InputError as error:
            raise InputError(
                f"{self._bag.path}: {camera.name} at {stamp_ns(color) / 1e9:.3f}: {error}"
            ) from error

    def close(self) -> None:
        self._bag.close()

    def _read_pairs(self) -> Iterator[tuple[CameraTopics, Any, Any]]:
        # A frame's camera info is often recorded just after it, so the first of each is fetched ahead.
        for info in filter(None, (camera.info for camera in self._cameras)):
            self._infos[info] = next(self._bag.messages([info]))[1]
        pairings = {camera: Pairing(expects_depth=camera.depth is not None) for camera in self._cameras}
        owners = {
            topic: each for each in self._cameras for topic in (each.color, each.depth, each.info) if topic
        }
        for topic, message in self._bag.messages(owners):
            camera = owners[topic]
            if topic == camera.color:
                pairings[camera].add_color(message)
            elif topic == camera.depth:
                pairings[camera].add_depth(message)
            else:
                self._infos[topic] = message
            yield from ((camera, *pair) for pair in pairings[camera].ready())
        for camera, pairing in pairings.items():
            yield from ((camera, *pair) for pair in pairing.ready(at_end=True))
