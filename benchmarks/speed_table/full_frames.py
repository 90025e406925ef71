"""Generated loads as the AGV's cameras would see them at 1080p, in one bag a camera."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from speed_table.bench import ROOT
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import l515_lens
from steel_inventory.perception.items.teaching import teach_sweep
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.rigs.setup.models import ClassifierSettings
from steel_inventory.simulation import shelves
from steel_inventory.simulation.labels import location_label
from steel_inventory.simulation.loads.camera import render, sensed_depth, simulated_sweep
from steel_inventory.simulation.pictures import exposed
from support.bags import camera_messages, write_bag

RIG = read_rig(ROOT / "config/sim_agv.yaml")
_WIDTH, _HEIGHT = 1920, 1080
_LABEL_M, _LIGHT = 0.11, 1.1


def record(folder: Path, locations: list[str]) -> None:
    """One sweep of each location, in this order."""
    for camera in RIG.cameras:
        stops_m = RIG.stops_m[:2] if camera.looks == "front" else RIG.stops_m
        frames = (frame_of(location, camera.name, stop_m) for location in locations for stop_m in stops_m)
        write_bag(folder / camera.name, _messages(frames), "sqlite3")


def teach(site: Path) -> None:
    """A bag's frames count as a real camera's, so the lessons must too."""
    classifier = ClassifierSettings(site=site).load()
    for item, scene, pieces in shelves.lessons():
        sweep = simulated_sweep(scene)
        as_real = replace(sweep, frames=tuple(replace(frame, simulated=False) for frame in sweep.frames))
        teach_sweep(classifier, item, as_real, pieces, source="benchmark", by="benchmark")


def frame_of(location: str, camera: str, stop_m: float) -> Frame:
    scene = shelves.scene_of(shelves.shelf_at(location)).with_beam_label(location_label(location), _LABEL_M)
    drawn = render(scene, RIG.camera_pose(camera, stop_m), l515_lens(_WIDTH), _WIDTH, _HEIGHT)
    random = np.random.default_rng(0)
    return Frame(exposed(drawn.color, _LIGHT, random), sensed_depth(drawn, random))


def _messages(frames: Iterator[Frame]) -> Iterator[tuple[str, Any]]:
    lens = l515_lens(_WIDTH)
    for topic, message in camera_messages(((frame.color, frame.depth) for frame in frames), color="bgr8"):
        if topic.endswith("camera_info"):
            message.k[:6] = lens.fx, 0, lens.cx, 0, lens.fy, lens.cy
        yield topic, message
