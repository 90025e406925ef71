"""The mounts that best explain every sighting of the board (a bundle adjustment).

The board may lie anywhere and be printed at any size. Pictures cannot tell a shift of the whole head from
one of the board, so the head as a whole stays where most of the old mounts put it, level with the board.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from steel_inventory.domain.arrays import Array
from steel_inventory.perception.calibration.board import CORNERS, SQUARE_MM, Sighting

# How far each kind of evidence is trusted, as a standard deviation.
_CORNER_PX = 0.2
_DEPTH_M = 0.015  # of one corner; a sensor's error is mostly common to all 54 of a view
_OLD_MOUNT_M, _OLD_MOUNT_RAD = 0.003, 0.01
_STOP_RAD_PER_M = 1.0  # a head that stops 1 mm off may also be turned by 1 mrad


@dataclass(frozen=True)
class Look:
    camera: str
    stop: int
    sighting: Sighting


@dataclass(frozen=True)
class Adjustment:
    mounts: dict[str, Array]  # from each optical frame to the head's
    misses_px: dict[str, float]  # each camera's root mean square
    stop_error_m: float  # how far the head was from its stop, at worst
    square_m: float
    board_tilt_rad: float


@dataclass(frozen=True)
class _Guess:
    mounts: dict[str, Array]
    heads: dict[int, Array]
    board: Array
    square_m: float

    def corners_in(self, look: Look) -> Array:
        to_camera = np.linalg.inv(self.heads[look.stop] @ self.mounts[look.camera]) @ self.board
        corners: Array = CORNERS * self.square_m @ to_camera[:3, :3].T + to_camera[:3, 3]
        return corners

    def moved(self, steps: Array) -> "_Guess":
        """Six numbers for the board, each head and each mount, then one for the squares' size."""
        nudges = iter(_pose(step) for step in steps[:-1].reshape(-1, 6))
        board = self.board @ next(nudges)
        heads = {stop: head @ next(nudges) for stop, head in self.heads.items()}
        mounts = {name: mount @ next(nudges) for name, mount in self.mounts.items()}
        return _Guess(mounts, heads, board, self.square_m * float(np.exp(steps[-1])))


def adjust(
    looks: Sequence[Look], heads: Sequence[Array], old_mounts: Mapping[str, Array], stop_error_m: float
) -> Adjustment:
    """`heads` are the head's poses in the location's frame, at each stop."""
    start = _first_guess(looks, heads, old_mounts)
    stop_spread = np.repeat([stop_error_m * _STOP_RAD_PER_M, stop_error_m], 3)
    mount_spread = np.repeat([_OLD_MOUNT_RAD, _OLD_MOUNT_M], 3)

    def residuals(steps: Array) -> Array:
        guess = start.moved(steps)
        parts = []
        for look in looks:
            corners = guess.corners_in(look)
            parts.append(look.sighting.misses_px(corners).ravel() / _CORNER_PX)
            parts.append(np.nan_to_num(corners[:, 2] - look.sighting.depths_m) / _DEPTH_M)
        parts += [difference(heads[stop], head) / stop_spread for stop, head in guess.heads.items()]
        for name, mount in guess.mounts.items():
            change = difference(old_mounts[name], mount) / mount_spread
            # This pull fades with distance, so that one knocked camera does not drag the others along.
            parts.append(change / np.sqrt(1 + change @ change / 4))
        return np.concatenate(parts)

    unknowns = 6 * (1 + len(start.heads) + len(start.mounts)) + 1
    best = start.moved(least_squares(residuals, np.zeros(unknowns), method="lm", max_nfev=60 * unknowns).x)
    misses: dict[str, list[Array]] = {name: [] for name in best.mounts}
    for look in looks:
        misses[look.camera].append(look.sighting.misses_px(best.corners_in(look)))
    return Adjustment(
        mounts={name: _levelling(heads, best.board) @ mount for name, mount in best.mounts.items()},
        misses_px={name: float(np.sqrt(2 * np.mean(np.square(each)))) for name, each in misses.items()},
        stop_error_m=max(
            float(np.linalg.norm(difference(heads[stop], head)[3:])) for stop, head in best.heads.items()
        ),
        square_m=best.square_m,
        board_tilt_rad=float(np.arccos(best.board[2, 2].clip(-1, 1))),
    )


def difference(old: Array, new: Array) -> Array:
    """The rotation vector and the shift that take one pose to the other."""
    change = np.linalg.inv(old) @ new
    return np.concatenate([Rotation.from_matrix(change[:3, :3]).as_rotvec(), change[:3, 3]])


def _levelling(heads: Sequence[Array], board: Array) -> Array:
    """The turn of the head about its slide that makes the board level across the slide."""
    slide = difference(heads[0], heads[-1])[3:]
    slide /= np.linalg.norm(slide)
    up, normal = heads[0][2, :3], heads[0][:3, :3].T @ board[:3, 2]
    return _pose(np.concatenate([slide * np.arcsin(np.cross(normal, up) @ slide), np.zeros(3)]))


def _pose(step: Array) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = Rotation.from_rotvec(step[:3]).as_matrix(), step[3:]
    return pose


def _first_guess(looks: Sequence[Look], heads: Sequence[Array], old_mounts: Mapping[str, Array]) -> _Guess:
    square_m = _square_by_depth(looks)
    seen = [look.sighting.board_pose(square_m) for look in looks]
    boards = [
        heads[look.stop] @ old_mounts[look.camera] @ pose for look, pose in zip(looks, seen, strict=True)
    ]
    board = min(boards, key=lambda one: sum(np.abs(one - other).sum() for other in boards))
    mounts = {
        look.camera: np.linalg.inv(heads[look.stop]) @ board @ np.linalg.inv(pose)
        for look, pose in zip(looks, seen, strict=True)
    }
    return _Guess(mounts, {look.stop: heads[look.stop] for look in looks}, board, square_m)


def _square_by_depth(looks: Sequence[Look]) -> float:
    sizes = [
        float(np.nanmean(look.sighting.depths_m) / look.sighting.board_pose(1.0)[2, 3])
        for look in looks
        if not np.isnan(look.sighting.depths_m).all()
    ]
    return float(np.median(sizes)) if sizes else SQUARE_MM / 1000
