"""The top view, with a mark on each piece seen."""

import cv2

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.grid import Grid
from steel_inventory.domain.pieces import PieceCount
from steel_inventory.imaging.resizing import rescale

_ZOOM = 3
_GREEN, _RED, _BLACK = (80, 230, 80), (60, 60, 255), (0, 0, 0)


def draw_pieces(top_view: Color, grid: Grid, result: PieceCount) -> Color:
    """A green dot for a piece, and a red ring around a foreign object."""
    picture = rescale(top_view, _ZOOM)
    for marker in (*result.markers, *result.foreign):
        column, row = (round((float(each) + 0.5) * _ZOOM) for each in grid.to_pixels(marker.x_m, marker.y_m))
        if marker in result.foreign:
            cv2.circle(picture, (column, row), _ZOOM * grid.cells(marker.radius_m), _RED, 3, cv2.LINE_AA)
        else:
            cv2.circle(picture, (column, row), 8, _BLACK, cv2.FILLED, cv2.LINE_AA)
            cv2.circle(picture, (column, row), 6, _GREEN, cv2.FILLED, cv2.LINE_AA)
    return picture
