"""Convex outlines in a picture, as arrays of x and y."""

import cv2
import numpy as np
import zxingcpp

from steel_inventory.domain.arrays import Array


def corners_of(symbol: zxingcpp.Barcode) -> Array:
    at = symbol.position
    corners = at.top_left, at.top_right, at.bottom_right, at.bottom_left
    return np.array([(corner.x, corner.y) for corner in corners], np.float32)


def hull_of(points: Array) -> Array:
    return np.asarray(cv2.convexHull(points.astype(np.float32)).reshape(-1, 2))


def depth_inside(outline: Array, point: Array) -> float:
    """How far the point is from the outline. Outside it is negative."""
    return float(cv2.pointPolygonTest(outline, (float(point[0]), float(point[1])), True))
