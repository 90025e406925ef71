"""RViz markers on the bars' centres and on pieces."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from steel_inventory.domain.bars import Bar, BarCount, Suspect
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.domain.pieces import PieceCount
from steel_inventory.nodes.frame_messages import header_of
from steel_inventory.perception.bars.drawing import DOUBTFUL, SURE, SUSPECT

_PIECE_M = 0.03


def bar_markers(result: BarCount, frame: Frame) -> Any:
    """In the camera's optical frame. A centre without depth lies on its ray, at the others' range or 1 m."""
    height, width = frame.color.shape[:2]
    lens = frame.intrinsics or Intrinsics(width, width, width / 2, height / 2)
    everything: list[Bar | Suspect] = [*result.counted_bars, *result.suspects]
    ranges = {place: frame.range_at(place.x, place.y, place.size / 2) for place in everything}
    usual_range = float(np.median([z for z in ranges.values() if z] or [1.0]))
    side = float(np.median([place.size for place in ranges] or [1.0])) * usual_range / lens.fx / 2

    def point(place: Bar | Suspect) -> Any:
        z = ranges[place] or usual_range
        return Point(x=(place.x - lens.cx) * z / lens.fx, y=(place.y - lens.cy) * z / lens.fy, z=z)

    groups = (
        ("sure", [bar for bar in result.counted_bars if not bar.doubtful], Marker.SPHERE_LIST, SURE),
        ("doubtful", [bar for bar in result.counted_bars if bar.doubtful], Marker.CUBE_LIST, DOUBTFUL),
        ("suspects", result.suspects, Marker.CUBE_LIST, SUSPECT),
    )
    markers = [
        _marker(name, header_of(frame), shape, [point(place) for place in places], side, color)
        for name, places, shape, color in groups
    ]
    return MarkerArray(markers=markers)


def piece_markers(result: PieceCount, stamped: Any) -> Any:
    """In the location's frame, on top of each piece that was seen."""
    groups = (
        ("pieces", result.markers, Marker.SPHERE_LIST, SURE),
        ("foreign", result.foreign, Marker.CUBE_LIST, DOUBTFUL),
    )
    markers = [
        _marker(name, stamped, shape, [Point(x=at.x_m, y=at.y_m, z=at.z_m) for at in places], _PIECE_M, color)
        for name, places, shape, color in groups
    ]
    return MarkerArray(markers=markers)


def _marker(
    name: str, stamped: Any, shape: int, points: list[Any], side_m: float, color: Sequence[int]
) -> Any:
    blue, green, red = color
    return Marker(
        header=stamped,
        ns=name,
        type=shape,
        action=Marker.ADD if points else Marker.DELETE,
        points=points,
        scale=Vector3(x=side_m, y=side_m, z=side_m),
        color=ColorRGBA(r=red / 255, g=green / 255, b=blue / 255, a=1.0),
    )
