"""Pictures of labels, to hang in simulated scenes."""

import cv2
import numpy as np
import zxingcpp

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.perception.labels.printing import QUIET_MODULES, location_code
from steel_inventory.perception.labels.symbologies import modules_of

_MODULE_PX = 8


def location_label(location: str) -> Color:
    """The code of the label that `labelling print` makes."""
    return _enlarged(location_code(location))


def tag(text: str) -> Color:
    symbol = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode, gs1=text.startswith("("))
    return _enlarged(np.pad(modules_of(symbol), QUIET_MODULES, constant_values=255))


def _enlarged(modules: Array) -> Color:
    grey = cv2.resize(modules, None, fx=_MODULE_PX, fy=_MODULE_PX, interpolation=cv2.INTER_NEAREST)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
