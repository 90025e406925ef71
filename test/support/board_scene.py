"""What a rig's cameras see of the printed board on a speckled floor."""

from dataclasses import replace

import cv2
import numpy as np

from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.poses import pose_from
from steel_inventory.imaging.sweep_folder import Sweep
from steel_inventory.perception.calibration.board import PIXELS_PER_MM, board_picture

WIDTH, HEIGHT = 640, 360
BOARD = pose_from((0.02, -0.03, 0.144), (0, 0, 1.4))
_SHEET = cv2.resize(board_picture(), None, fx=0.1, fy=0.1, interpolation=cv2.INTER_AREA) * 0.7 + 30
_FLOOR = cv2.resize(np.random.default_rng(0).uniform(60, 180, (120, 120)), (1500, 1500), cv2.INTER_CUBIC)


def view(name, pose, rng, board=BOARD, printed_at=1.0, speckled=True):
    lens = l515_lens(2 * WIDTH)
    in_board = np.linalg.inv(board) @ pose
    rays = lens.rays(2 * WIDTH, 2 * HEIGHT).astype(np.float32) @ in_board[:3, :3].T.astype(np.float32)
    distance = -in_board[2, 3] / np.minimum(rays[..., 2], -1e-3)
    x, y = (in_board[axis, 3] + distance * rays[..., axis] for axis in (0, 1))

    def sampled(picture, pixels_per_m, outside):
        columns = x * pixels_per_m + (picture.shape[1] - 1) / 2
        rows = -y * pixels_per_m + (picture.shape[0] - 1) / 2
        maps = columns.astype(np.float32), rows.astype(np.float32)
        return cv2.remap(picture.astype(np.float32), *maps, cv2.INTER_LINEAR, borderValue=outside)

    grey = np.full(x.shape, 120, np.float32)
    if speckled:
        sheet = sampled(_SHEET, 100 * PIXELS_PER_MM / printed_at, np.nan)
        grey = np.where(np.isnan(sheet), sampled(_FLOOR, 500, 120), sheet)
    grey, distance = (
        cv2.resize(each, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for each in (grey, distance)
    )
    grey = cv2.GaussianBlur(grey, (0, 0), 0.6) + rng.normal(0, 2.5, grey.shape)
    depth = np.where(distance < 9, 1000 * distance + rng.normal(0, 2.5, grey.shape) + 0.5, 0)
    color = cv2.cvtColor(grey.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    return Frame(color, depth.astype(np.uint16), l515_lens(WIDTH), name=name, pose=pose)


def swept(true_rig, believed_rig, rng, stops=(2, 3, 4), board_at=lambda stop: BOARD, printed_at=1.0):
    """The pictures come from where the cameras are, and the poses from where the rig file has them."""
    frames = []
    for stop in stops:
        slide = true_rig.arm.stops_m[stop]
        off_stop = rng.normal(0, 0.0003)
        for camera in true_rig.cameras:
            pose = true_rig.camera_pose(camera.name, slide + off_stop)
            frame = view(camera.name, pose, rng, board_at(stop), printed_at)
            frames.append(replace(frame, pose=believed_rig.camera_pose(camera.name, slide)))
    return Sweep(true_rig.location.size_m, tuple(frames))
