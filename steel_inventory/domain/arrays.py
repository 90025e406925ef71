"""Names for the arrays that pass between stages. The ledger's commands use the record without NumPy."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]
else:
    Array = Any
Color = Array  # uint8, rows x columns x 3, in OpenCV's blue-green-red order
Depth = Array  # uint16 millimetres, 0 where the sensor saw nothing (REP 118)
