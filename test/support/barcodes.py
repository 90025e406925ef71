"""Barcodes in pictures."""

import cv2
import numpy as np
import zxingcpp

from steel_inventory.perception.labels.symbologies import modules_of

SSCC = "(00)106141411234567897"


def barcode(text, kind="QRCode", module_px=4):
    """With a white border of 12 modules."""
    symbol = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind), gs1=text.startswith("("))
    modules = np.pad(modules_of(symbol), 12, constant_values=255)
    return cv2.resize(modules, None, fx=module_px, fy=module_px, interpolation=cv2.INTER_NEAREST)


def stuck_on(photo, picture, x, y, degrees=0.0):
    """A copy of the colour photo, with the grey picture centred at x and y."""
    height, width = picture.shape
    placing = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    placing[:, 2] += x - width / 2, y - height / 2
    printed = cv2.cvtColor((30 + 0.75 * picture).astype(np.uint8), cv2.COLOR_GRAY2BGR)
    return cv2.warpAffine(
        printed, placing, photo.shape[1::-1], photo.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )


def photo_of(*texts):
    photo = np.full((300, 300 * max(1, len(texts)), 3), 110, np.uint8)
    for number, text in enumerate(texts):
        photo = stuck_on(photo, barcode(text), 150 + 300 * number, 150, 8)
    return photo
