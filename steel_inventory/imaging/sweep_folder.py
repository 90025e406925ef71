"""Sweep folders: the posed views of one location, as pictures beside a sweep.json."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import write_whole
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.validation import validated
from steel_inventory.domain.view import View
from steel_inventory.imaging.encoding import jpeg, png
from steel_inventory.imaging.photos import read_depth, read_photo
from steel_inventory.imaging.resizing import reduced

INDEX_NAME = "sweep.json"
MAX_VIEWS, MAX_SIDE_M = 500, 5.0
_MAX_INDEX_BYTES = 5_000_000
_Row = tuple[float, float, float, float]
_Side = Annotated[float, Field(ge=0.05, le=MAX_SIDE_M)]


@dataclass(frozen=True)
class Sweep:
    """The location's frame has its origin on the shelf, in the middle of the location, with z up."""

    location_size_m: tuple[float, float, float]
    frames: tuple[Frame, ...]  # each has depth, a lens and a pose, and its camera's name as `name`

    @property
    def is_simulated(self) -> bool:
        """One real view makes it a real load, which renders may neither name nor count."""
        return all(frame.simulated for frame in self.frames)


def _rigid_and_in_metres(pose: tuple[_Row, ...]) -> tuple[_Row, ...]:
    matrix = np.array(pose)
    rotation = matrix[:3, :3]
    is_rotation = np.abs(rotation).max() < 2 and np.allclose(rotation @ rotation.T, np.eye(3), atol=0.02)
    if not (is_rotation and np.linalg.det(rotation) > 0 and np.allclose(matrix[3], (0, 0, 0, 1))):
        raise ValueError("must be a rotation and a translation, row by row, ending in [0, 0, 0, 1]")
    if np.abs(matrix[:3, 3]).max() > 4 * MAX_SIDE_M:
        raise ValueError(f"the camera is over {4 * MAX_SIDE_M:g} m away; give metres")
    return pose


class _Section(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)  # other programs may add keys of their own


class _Lens(_Section):
    fx: float = Field(ge=1, le=1e6)
    fy: float = Field(ge=1, le=1e6)
    cx: float
    cy: float
    distortion: tuple[float, float, float, float, float] = (0.0, 0.0, 0.0, 0.0, 0.0)


class _View(_Section):
    camera: str
    color: str
    depth: str
    intrinsics: _Lens
    pose: Annotated[tuple[_Row, _Row, _Row, _Row], AfterValidator(_rigid_and_in_metres)]
    stamp_ns: int = Field(default=0, ge=0, lt=2**61)
    simulated: bool = False


class _Index(_Section):
    location_size_m: tuple[_Side, _Side, _Side]
    views: list[_View] = Field(min_length=1, max_length=MAX_VIEWS)


def read_sweep(folder: Path) -> Sweep:
    """Full HD views are halved as they are read, and keep their lenses."""
    index_path = folder if folder.name == INDEX_NAME else folder / INDEX_NAME
    try:
        if index_path.stat().st_size > _MAX_INDEX_BYTES:
            raise InputError(f"{index_path}: larger than {_MAX_INDEX_BYTES // 10**6} MB")
        values = json.loads(index_path.read_bytes())
    except OSError as error:
        raise InputError(f"{index_path}: {error.strerror}; a sweep folder needs this file") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{index_path}: not JSON, or cut off ({error})") from error
    index = validated(_Index, values, index_path)
    return Sweep(index.location_size_m, tuple(_frame(index_path.parent, view) for view in index.views))


def sweep_index(location_size_m: Sequence[float], views: Sequence[View]) -> bytes:
    """The sweep.json for views whose pictures lie beside it."""
    listed = [
        {
            "camera": view.camera,
            "color": view.picture,
            "depth": view.depth_picture,
            "intrinsics": to_json(view.lens),
            "pose": np.reshape(view.pose, (4, 4)).tolist(),
            "stamp_ns": view.stamp_ns,
            "simulated": view.simulated,
        }
        for view in views
    ]
    return json.dumps({"location_size_m": location_size_m, "views": listed}).encode()


def sweep_files(sweep: Sweep) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file, with sweep.json last."""
    views, looks = [], Counter[str]()
    for frame in sweep.frames:
        assert frame.depth is not None
        stem = f"{frame.name}_{looks[frame.name]}"
        looks[frame.name] += 1
        view = replace(
            View.of(frame.name, frame), picture=f"{stem}_color.jpg", depth_picture=f"{stem}_depth.png"
        )
        views.append(view)
        yield view.picture, jpeg(frame.color)
        yield view.depth_picture, png(frame.depth)
    yield INDEX_NAME, sweep_index(sweep.location_size_m, views)


def write_sweep(folder: Path, sweep: Sweep) -> None:
    if (folder / INDEX_NAME).exists():
        raise InputError(f"{folder} already holds a sweep")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in sweep_files(sweep):
        write_whole(folder / name, content)


def _frame(folder: Path, view: _View) -> Frame:
    color, depth = read_photo(folder / view.color), read_depth(folder / view.depth)
    lens = Intrinsics(**view.intrinsics.model_dump())
    try:
        frame = Frame(color, depth, lens, view.stamp_ns, name=view.camera, simulated=view.simulated)
    except InputError as error:
        raise InputError(f"{folder / view.depth}: {error}") from error
    if not (0 < lens.cx < frame.size[0] and 0 < lens.cy < frame.size[1]):
        raise InputError(f"{folder / view.color}: its intrinsics are for a picture of another size")
    return reduced(replace(frame, pose=np.array(view.pose)))
