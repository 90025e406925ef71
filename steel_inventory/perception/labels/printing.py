"""Location labels to print: a QR code for the rig, and the name for people."""

from collections.abc import Sequence
from html import escape
from unicodedata import east_asian_width

import numpy as np
import zxingcpp

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.location_labels import label_text
from steel_inventory.perception.labels.symbologies import modules_of

WIDTH_MM, HEIGHT_MM = 180.0, 80.0  # three on a sheet of A4 or Letter
QUIET_MODULES = 4
_HEAD = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Location labels</title>'
_SIDES_MM = (20, 1000)
_LETTER_WIDTH = 0.62  # of a monospaced letter, in heights of its type


def location_code(location: str) -> Array:
    """A pixel for each module, with the clear border that a reader needs."""
    symbol = zxingcpp.create_barcode(label_text(location), zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    return np.pad(modules_of(symbol), QUIET_MODULES, constant_values=255)


def label_sheets(locations: Sequence[str], width_mm: float = WIDTH_MM, height_mm: float = HEIGHT_MM) -> str:
    """A web page in one file. A browser prints it at true size, in any script, and splits no label."""
    smallest, largest = _SIDES_MM
    if not (smallest <= height_mm and 1.5 * height_mm <= width_mm <= largest):
        raise InputError(
            f"a label must be at least {smallest} mm high, 1.5 times as wide, and at most {largest} mm"
        )
    labels = "\n".join(_drawn(location, width_mm, height_mm) for location in locations)
    return f"{_HEAD}\n{labels}\n"


def _drawn(location: str, width_mm: float, height_mm: float) -> str:
    code = location_code(location)
    squares = "".join(f"M{column} {row}h1v1h-1z" for row, column in np.argwhere(code == 0).tolist())
    room_mm = width_mm - 1.1 * height_mm
    type_mm = min(0.4 * height_mm, room_mm / (_LETTER_WIDTH * _letters_wide(location)))
    return (
        f'<svg width="{width_mm:g}mm" height="{height_mm:g}mm" viewBox="0 0 {width_mm:g} {height_mm:g}">'
        '<rect width="100%" height="100%" fill="white" stroke="silver" stroke-width="0.3"/>'
        f'<path transform="scale({height_mm / len(code):.4f})" shape-rendering="crispEdges" d="{squares}"/>'
        f'<text x="{height_mm + room_mm / 2:g}" y="50%" text-anchor="middle" dominant-baseline="central" '
        'font-family="monospace" font-weight="bold" '
        f'font-size="{type_mm:.2f}">{escape(location)}</text></svg>'
    )


def _letters_wide(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
