"""Finding the camera mounts from a sweep over the printed board, and noticing when they no longer hold."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.files import new_file, write_whole
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.poses import OPTICAL_IN_BODY, pose_from
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.perception.calibration.adjustment import Adjustment, Look, adjust, difference
from steel_inventory.perception.calibration.agreement import disagreements_m
from steel_inventory.perception.calibration.board import find_board
from steel_inventory.rigs.setup.file import Rig, read_rig
from steel_inventory.rigs.setup.geometry import Mount

MAX_MISS_PX = 1.0
MAX_BOARD_TILT_DEG = 2.0
MAX_DISAGREEMENT_M = 0.010
_STOP_ERROR_M = {"agv": 0.001, "manual_rig": 0.004}
_MAX_STOP_ERRORS = 5


@dataclass(frozen=True)
class FoundMount:
    camera: str
    mount: Mount
    views: int  # that show the whole board; with none, the mount is the old one
    moved_mm: float = 0.0
    turned_deg: float = 0.0
    miss_px: float | None = None


def calibrate(rig: Rig, sweep: Sweep) -> list[FoundMount]:
    """The rig file's mounts need only be rough. A fit that cannot be trusted is refused."""
    old = {camera.name: camera.mount for camera in rig.cameras if camera.mount}
    if rig.location is None or not old or rig.kind == "gateway":
        raise InputError(
            "calibration needs an agv or manual_rig with a `location`, and a rough `mount` a camera"
        )
    if strangers := sorted({frame.name for frame in sweep.frames} - set(old)):
        raise InputError(f"the sweep is from another rig: this one has no camera {', '.join(strangers)}")
    slides = rig.arm.stops_m if rig.kind == "agv" else np.arange(len(rig.plan)) * rig.manual_rig.step_m
    axis = np.array(rig.arm.axis if rig.kind == "agv" else rig.manual_rig.axis)
    heads = [rig.location.from_base(pose_from(slide * axis)) for slide in slides]
    optical = {name: mount.pose @ OPTICAL_IN_BODY for name, mount in old.items()}
    looks = [
        Look(frame.name, _nearest_stop(frame, heads, optical[frame.name]), sighting)
        for frame in sweep.frames
        if (sighting := find_board(frame))
    ]
    _require_enough(looks, [camera.name for camera in rig.cameras if camera.looks == "down"])
    adjusted = adjust(looks, heads, optical, _STOP_ERROR_M[rig.kind])
    _require_a_good_fit(adjusted, _STOP_ERROR_M[rig.kind])

    found = []
    for name, mount in old.items():
        if name not in adjusted.mounts:
            found.append(FoundMount(name, mount, views=0))
            continue
        change = difference(optical[name], adjusted.mounts[name])
        found.append(
            FoundMount(
                name,
                _placed(mount, adjusted.mounts[name] @ OPTICAL_IN_BODY.T),
                views=sum(look.camera == name for look in looks),
                moved_mm=round(1000 * math.hypot(*change[3:]), 1),
                turned_deg=round(math.degrees(math.hypot(*change[:3])), 2),
                miss_px=round(adjusted.misses_px[name], 2),
            )
        )
    return found


def write_mounts(rig_file: Path, found: list[FoundMount]) -> Path:
    """Put the mounts in the rig file, with its comments kept. Returns a copy of the file as it was."""
    rig_file = rig_file.resolve()
    before, mounts = rig_file.read_bytes(), {each.camera: each.mount for each in found if each.views}
    yaml, after = YAML(), io.BytesIO()
    yaml.preserve_quotes, yaml.width = True, 1000
    yaml.indent(mapping=2, sequence=4, offset=2)
    document = yaml.load(before)
    for camera in document["cameras"]:
        if mount := mounts.get(camera["name"]):
            for key in ("xyz_m", "rpy_rad"):
                camera["mount"][key] = CommentedSeq(getattr(mount, key))
                camera["mount"][key].fa.set_flow_style()
    yaml.dump(document, after)

    old = read_rig(rig_file)
    cameras = tuple(c.model_copy(update={"mount": mounts.get(c.name, c.mount)}) for c in old.cameras)
    copy = new_file(rig_file.parent, f"{rig_file.stem}_before_calibration", rig_file.suffix)
    copy.write_bytes(after.getvalue())
    if read_rig(copy).model_dump() != old.model_copy(update={"cameras": cameras}).model_dump():
        copy.unlink()
        raise InputError(
            f"{rig_file}: rewriting it would change other settings; paste the mounts in yourself"
        )
    write_whole(copy, before)
    write_whole(rig_file, after.getvalue())
    return copy


def check_mounts(rig: Rig, frames: Mapping[str, Frame]) -> tuple[Literal["ok", "failed", "skipped"], str]:
    """From one frame of each camera, all taken with the head at rest."""
    posed = {
        name: replace(frame, pose=pose)
        for name, frame in frames.items()
        if frame.depth is not None and frame.intrinsics and (pose := rig.camera_pose(name, 0.0)) is not None
    }
    if len(posed) < 2:
        return "skipped", "it takes a `location`, and two cameras with depth and a `mount`"
    apart = disagreements_m(posed)
    if not apart:
        return "skipped", "no two cameras share a view with enough detail; put a loaded pallet under them"
    agreeing = {name for pair, metres in apart.items() if metres <= MAX_DISAGREEMENT_M for name in pair}
    bad = {pair: metres for pair, metres in apart.items() if metres > MAX_DISAGREEMENT_M}
    compared = sorted({name for pair in apart for name in pair})
    if not bad:
        unchecked = sorted(set(posed) - set(compared))
        note = f"; {', '.join(unchecked)} could not be compared with another camera" if unchecked else ""
        return "ok", f"{', '.join(compared)} agree within {math.ceil(1000 * max(apart.values()))} mm{note}"
    suspects = sorted(set(compared) - agreeing) or sorted({name for pair in bad for name in pair})
    worst = max(bad.values())
    how = f"are up to {1000 * worst:.0f} mm off" if math.isfinite(worst) else "do not match"
    return "failed", (
        f"{' or '.join(suspects)} may have been knocked: the pictures of overlapping cameras {how}. "
        "Tighten the mount, then run `steel-inventory calibrate`"
    )


def _nearest_stop(frame: Frame, heads: list[Array], mount: Array) -> int:
    assert frame.pose is not None
    return int(np.argmin([np.linalg.norm((head @ mount - frame.pose)[:3, 3]) for head in heads]))


def _require_enough(looks: list[Look], down_cameras: list[str]) -> None:
    if not looks:
        raise InputError(
            "no view shows the whole board; lay it flat in the middle of the location, out of glare"
        )
    for name in down_cameras:
        if len({look.stop for look in looks if look.camera == name}) < 2:
            raise InputError(
                f"{name} must see the whole board from two stops or more; "
                "move the board towards it or lower, or print it smaller"
            )


def _require_a_good_fit(adjusted: Adjustment, usual_stop_error_m: float) -> None:
    camera, miss_px = max(adjusted.misses_px.items(), key=lambda each: each[1])
    if miss_px > MAX_MISS_PX:
        raise InputError(
            f"no mount explains the views of {camera}: the board's corners are {miss_px:.1f} px off. "
            "The board must be flat and lie still, and the camera must be tight"
        )
    if adjusted.stop_error_m > _MAX_STOP_ERRORS * usual_stop_error_m:
        raise InputError(
            f"the head was {1000 * adjusted.stop_error_m:.0f} mm from a stop. Either the board moved, "
            "or the rig file's stops or axis are not the rig's"
        )
    if (tilt_deg := math.degrees(adjusted.board_tilt_rad)) > MAX_BOARD_TILT_DEG:
        raise InputError(
            f"the board lies at {tilt_deg:.1f} degrees to the location. Lay it level, "
            "or correct `location.rpy_rad`"
        )


def _placed(mount: Mount, pose: Array) -> Mount:
    """A camera that looks down has a pitch near 90 degrees, where roll and yaw turn about one axis.

    Roll is therefore found last, from whatever the other two leave.
    """
    yaw = round(math.atan2(pose[1, 0], pose[0, 0]), 5)
    pitch = round(math.atan2(-pose[2, 0], math.hypot(pose[0, 0], pose[1, 0])), 5)
    rest = pose_from((0, 0, 0), (0, pitch, yaw))[:3, :3].T @ pose[:3, :3]
    roll = round(math.atan2(rest[2, 1], rest[1, 1]), 5)
    return mount.model_copy(
        update={"xyz_m": tuple(pose[:3, 3].round(4).tolist()), "rpy_rad": (roll, pitch, yaw)}
    )
