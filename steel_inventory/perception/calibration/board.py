"""The printed chessboard, and finding it in a view."""

import io
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics

# An even and an odd number of squares, so that the board looks different when turned by half.
COLUMNS, ROWS = 10, 7
SQUARE_MM, PAPER_MM = 34, (420, 297)  # A3
PIXELS_PER_MM = 10
_INNER = (COLUMNS - 1, ROWS - 1)
# The inner corners, row by row, in squares from the board's middle. z points out of the printed side.
CORNERS = np.array([(x - COLUMNS / 2, ROWS / 2 - y, 0.0) for y in range(1, ROWS) for x in range(1, COLUMNS)])


@dataclass(frozen=True)
class Sighting:
    pixels: Array  # of each of `CORNERS`
    depths_m: Array  # around each, or NaN
    lens: Intrinsics

    def board_pose(self, square_m: float) -> Array:
        """From the board's frame to the optical frame, by this view alone."""
        _, rotation, shift = cv2.solvePnP(CORNERS * square_m, self.pixels, *self._camera)
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = cv2.Rodrigues(rotation)[0], shift.ravel()
        return pose

    def misses_px(self, corners_in_camera: Array) -> Array:
        projected, _ = cv2.projectPoints(corners_in_camera, np.zeros(3), np.zeros(3), *self._camera)
        misses: Array = projected.reshape(-1, 2) - self.pixels
        return misses

    @property
    def _camera(self) -> tuple[Array, Array]:
        lens = self.lens
        matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        return matrix, np.array(lens.distortion)


def board_picture() -> Array:
    """The whole sheet, in grey."""
    squares = np.indices((ROWS, COLUMNS)).sum(axis=0) % 2 * 255
    side = SQUARE_MM * PIXELS_PER_MM
    board = squares.astype(np.uint8).repeat(side, axis=0).repeat(side, axis=1)
    across, down = (
        (mm * PIXELS_PER_MM - used) // 2 for mm, used in zip(PAPER_MM, board.shape[::-1], strict=True)
    )
    return np.pad(board, ((down, down), (across, across)), constant_values=255)


def board_pdf() -> bytes:
    buffer = io.BytesIO()
    sheet = Image.fromarray(board_picture()).convert("1")
    sheet.save(buffer, "PDF", resolution=PIXELS_PER_MM * 25.4, title="steel_inventory calibration board")
    return buffer.getvalue()


def find_board(frame: Frame) -> Sighting | None:
    """None unless the whole board is in the picture."""
    assert frame.depth is not None and frame.intrinsics is not None
    grey = cv2.cvtColor(frame.color, cv2.COLOR_BGR2GRAY)
    found, corners = cv2.findChessboardCornersSB(grey, _INNER, flags=cv2.CALIB_CB_ACCURACY)
    if not found:
        return None
    grid = _in_printed_order(corners.reshape(*_INNER[::-1], 2).astype(float), grey)
    pixels = np.ascontiguousarray(grid.reshape(-1, 2))
    reach_px = max(1, int(np.linalg.norm(pixels[1] - pixels[0]) / 4))
    return Sighting(
        pixels, np.array([_depth_m(frame.depth, x, y, reach_px) for x, y in pixels]), frame.intrinsics
    )


def _in_printed_order(grid: Array, grey: Array) -> Array:
    along, down = grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]
    if along[0] * down[1] < along[1] * down[0]:
        grid = grid[::-1]
    middles = np.rint((grid[:-1, :-1] + grid[1:, 1:]) / 2).astype(int)
    shades = grey[middles[..., 1], middles[..., 0]]
    printed_white = np.indices(shades.shape).sum(axis=0) % 2 == 1
    return grid if shades[printed_white].mean() > shades[~printed_white].mean() else grid[::-1, ::-1]


def _depth_m(depth: Array, x: float, y: float, reach_px: int) -> float:
    patch = depth[tuple(slice(max(0, round(at) - reach_px), round(at) + reach_px + 1) for at in (y, x))]
    return float(np.median(patch[patch > 0])) / 1000 if patch.any() else np.nan
