"""RViz markers on the bars' centres."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from steel_inventory.domain.bars import Bar, BarCount, Suspect
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.nodes.frame_messages import header_of
from steel_inventory.perception.bars.drawing import DOUBTFUL, SURE, SUSPECT


def bar_markers(result: BarCount, frame: Frame) -> Any:
    """In the camera's optical frame. A centre without depth lies on its ray, at the others' range or 1 m."""
    height, width = frame.color.shape[:2]
    lens = frame.intrinsics or Intrinsics(width, width, width / 2, height / 2)
    everything: list[Bar | Suspect] = [*result.bars, *result.suspects]
    ranges = {place: frame.range_at(place.x, place.y, place.size / 2) for place in everything}
    usual_range = float(np.median([z for z in ranges.values() if z] or [1.0]))
    side = float(np.median([place.size for place in ranges] or [1.0])) * usual_range / lens.fx / 2

    def point(place: Bar | Suspect) -> Any:
        z = ranges[place] or usual_range
        return Point(x=(place.x - lens.cx) * z / lens.fx, y=(place.y - lens.cy) * z / lens.fy, z=z)

    groups = (
        ("sure", [bar for bar in result.bars if not bar.doubtful], Marker.SPHERE_LIST, SURE),
        ("doubtful", [bar for bar in result.bars if bar.doubtful], Marker.CUBE_LIST, DOUBTFUL),
        ("suspects", result.suspects, Marker.CUBE_LIST, SUSPECT),
    )
    markers = [
        Marker(
            header=header_of(frame),
            ns=name,
            type=shape,
            action=Marker.ADD if places else Marker.DELETE,
            points=[point(place) for place in places],
            scale=Vector3(x=side, y=side, z=side),
            color=ColorRGBA(r=red / 255, g=green / 255, b=blue / 255, a=1.0),
        )
        for name, places, shape, (blue, green, red) in groups
    ]
    return MarkerArray(markers=markers)
