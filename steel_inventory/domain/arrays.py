"""Names for the arrays that pass between stages."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Color = Array  # uint8, rows x columns x 3, in OpenCV's blue-green-red order
Depth = Array  # uint16 millimetres, 0 where the sensor saw nothing (REP 118)
