"""The kinds of barcode that are read, and their patterns."""

from enum import IntEnum

import numpy as np
import zxingcpp
from zxingcpp import BarcodeFormat

from steel_inventory.domain.arrays import Array


class Family(IntEnum):
    """Kinds that look alike from afar. The number is the finder's channel."""

    LINEAR = 0
    MATRIX = 1
    STACKED = 2


_KINDS = {
    # Not Code 39 as a whole: zxing would take some of a site's own numbers for pharmacy codes.
    Family.LINEAR: (
        BarcodeFormat.Code128,
        BarcodeFormat.Code39Std,
        BarcodeFormat.Code39Ext,
        BarcodeFormat.EAN13,
        BarcodeFormat.EAN8,
        BarcodeFormat.UPCA,
        BarcodeFormat.UPCE,
        BarcodeFormat.ITF,
    ),
    Family.MATRIX: (BarcodeFormat.QRCodeModel1, BarcodeFormat.QRCodeModel2, BarcodeFormat.DataMatrix),
    Family.STACKED: (BarcodeFormat.PDF417,),
}


def formats_of(*families: Family) -> zxingcpp.BarcodeFormats:
    """Not a constant, since zxing reports any of its objects that outlives the interpreter as a leak."""
    return zxingcpp.BarcodeFormats([kind for family in families for kind in _KINDS[family]])


def family_of(symbol: zxingcpp.Barcode) -> Family:
    if symbol.symbology in (BarcodeFormat.QRCode, BarcodeFormat.DataMatrix):
        return Family.MATRIX
    return Family.STACKED if symbol.symbology == BarcodeFormat.PDF417 else Family.LINEAR


def modules_of(symbol: zxingcpp.Barcode) -> Array:
    """One pixel for each module, the narrowest bar or square: 0 for ink and 255 for paper."""
    return np.array(symbol.to_image(add_quiet_zones=False))
