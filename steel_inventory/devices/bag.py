"""A ROS 2 bag as a camera. It is read as a stream, without ROS."""

import json
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import zstandard
from rosbags.typesys import Stores, get_typestore

from steel_inventory.devices.bag_files import missing_files, open_storage, storage_paths
from steel_inventory.devices.bag_topics import RECORDS_TOPIC, CameraTopics, find_cameras
from steel_inventory.devices.camera import CameraSource
from steel_inventory.devices.health import Health
from steel_inventory.devices.image_messages import color_from, depth_from, intrinsics_from, stamp_ns
from steel_inventory.devices.mcap_scan import unpacked_zstd
from steel_inventory.devices.pairing import Pairing
from steel_inventory.domain.errors import EndOfInput, InputError
from steel_inventory.domain.format_1 import upgraded_inspection
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection
from steel_inventory.domain.record_json import from_json
from steel_inventory.imaging.photos import MAX_PIXELS

# The types that are read are the same in every ROS 2. A bag's own definitions may be absent or faulty.
_TYPES = get_typestore(Stores.ROS2_HUMBLE)
_MAX_MESSAGE_BYTES = 4 * MAX_PIXELS


class Bag:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such bag")
        self.path = path.parent if path.name == "metadata.yaml" else path
        paths = storage_paths(self.path)
        with self._reading(), ExitStack() as cleanup:
            self._files = [open_storage(each, cleanup) for each in paths]
            self._cleanup = cleanup.pop_all()
        self.types = {topic.name: topic.type for file in self._files for topic in file.topics}
        self.counts = Counter[str]()
        for topic in (topic for file in self._files for topic in file.topics):
            self.counts[topic.name] += topic.messages
        # What could not be read, for whoever shows the results.
        self.losses = [
            f"{self.path}: {name} is missing, so its frames are too"
            for name in missing_files(self.path, paths)
        ]
        self.losses += [
            f"{each}: the recording was cut off; what is whole is read, and its end is lost"
            for each, file in zip(paths, self._files, strict=True)
            if file.is_cut
        ]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        with self._reading():
            for file in self._files if topics else ():
                for topic, data in file.messages(topics):
                    if data.startswith(zstandard.FRAME_HEADER):  # recorded with --compression-mode message
                        data = unpacked_zstd(data, _MAX_MESSAGE_BYTES)
                    yield topic, _TYPES.deserialize_cdr(data, self.types[topic])

    def records(self) -> list[Inspection]:
        """The inspections of the rig that recorded the bag."""
        topics = [name for name in self.types if name.rpartition("/")[2] == RECORDS_TOPIC]
        with self._reading():
            rows = [json.loads(message.data) for _, message in self.messages(topics)]
            return [
                from_json(Inspection, row if "format" in row else upgraded_inspection(row)) for row in rows
            ]

    def close(self) -> None:
        self._cleanup.close()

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
        bag = self._bag = Bag(path)
        self._cameras = find_cameras({name: kind for name, kind in bag.types.items() if bag.counts[name]})
        self.records, self.losses = bag.records(), bag.losses
        if not (self._cameras or self.records):
            self.close()
            held = ", ".join(
                f"{name} ({kind}, {bag.counts[name]})" for name, kind in sorted(bag.types.items())
            )
            no_images = (
                f"{path}: no colour images, such as /camera/color/image_raw. It holds: {held or 'nothing'}"
            )
            raise InputError(". ".join([no_images, *self.losses]))
        self.frames = sum(bag.counts[camera.color] for camera in self._cameras)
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

    def health(self) -> Health:
        return Health("warning", "; ".join(self.losses)) if self.losses else Health()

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
