"""Flat pictures of labels as sites and suppliers print them, and of print that only looks like one."""

import string
from dataclasses import dataclass

import cv2
import numpy as np
import zxingcpp
from numpy.random import Generator
from zxingcpp import BarcodeFormat

from steel_inventory.domain.arrays import Array
from steel_inventory.perception.labels.symbologies import Family, family_of, modules_of

_SHARES = {
    BarcodeFormat.QRCode: 0.30,
    BarcodeFormat.DataMatrix: 0.15,
    BarcodeFormat.PDF417: 0.09,
    BarcodeFormat.Code128: 0.16,
    BarcodeFormat.Code39: 0.07,
    BarcodeFormat.EAN13: 0.09,
    BarcodeFormat.UPCA: 0.03,
    BarcodeFormat.EAN8: 0.03,
    BarcodeFormat.UPCE: 0.02,
    BarcodeFormat.ITF: 0.06,
}
_DIGITS = {BarcodeFormat.EAN13: 12, BarcodeFormat.UPCA: 11, BarcodeFormat.EAN8: 7}
_CAPITALS = string.ascii_uppercase + string.digits + "-"
_WORDS = string.ascii_letters + string.digits * 2 + "  ./:"


@dataclass(frozen=True)
class Pattern:
    modules: Array
    text: str  # empty if it is no barcode
    format: str
    family: Family | None


@dataclass(frozen=True)
class Sticker:
    paper: Array  # 0 for ink and 255 for paper
    code_box: tuple[int, int, int, int]  # left, top, right and bottom


def random_code(random: Generator) -> Pattern:
    kind = list(_SHARES)[random.choice(len(_SHARES), p=list(_SHARES.values()))]
    symbol = _random_symbol(kind, random)
    modules, family = modules_of(symbol), family_of(symbol)
    if family is Family.LINEAR:
        height = max(10, round(modules.shape[1] * random.uniform(0.1, 0.7)))
        modules = modules[10:11].repeat(min(height, 80), axis=0)
    return Pattern(modules, symbol.text, str(kind), family)


def random_decoy(random: Generator) -> Pattern:
    """Stripes, a grid, a chequered board or blank paper, which gets lines of text."""
    height, width = random.integers(15, 90, 2)
    rows, columns = np.indices((height, width))
    period = random.integers(2, 9)
    inked = [
        columns % period < random.integers(1, period),
        (columns % (2 * period) == 0) | (rows % (2 * period) == 0),
        (columns // period + rows // period) % 2 == 0,
        np.zeros((2, width), bool),
    ][random.choice(4, p=[0.15, 0.1, 0.05, 0.7])]
    return Pattern(np.where(inked, 0, 255).astype(np.uint8), "", "", None)


def printed(pattern: Pattern, module_px: int, random: Generator) -> Sticker:
    code = cv2.resize(pattern.modules, None, fx=module_px, fy=module_px, interpolation=cv2.INTER_NEAREST)
    if pattern.family is Family.MATRIX and module_px >= 4 and random.random() < 0.08:
        code = _as_dots(code, module_px, random.uniform(0.42, 0.55))
    quiet_x = random.integers(7, 14) if pattern.family is Family.LINEAR else random.integers(2, 6)
    quiet_y = random.integers(1, 4) if pattern.family is Family.LINEAR else quiet_x
    room = random.integers(0, 22, 4) * (random.random(4) < 0.6) if pattern.text else random.integers(8, 45, 4)
    left, top, right, bottom = ((room + np.tile([quiet_x, quiet_y], 2)) * module_px).tolist()
    height, width = code.shape
    paper = np.full((top + height + bottom, left + width + right), 255, np.uint8)
    _write_on(paper, module_px, random)
    clear_x, clear_y = quiet_x * module_px, quiet_y * module_px
    paper[top - clear_y : top + height + clear_y, left - clear_x : left + width + clear_x] = 255
    paper[top : top + height, left : left + width] = code
    if pattern.format == str(BarcodeFormat.QRCode) and random.random() < 0.1:
        logo_px = round(width * random.uniform(0.05, 0.09))
        cv2.circle(paper, (left + width // 2, top + height // 2), logo_px, int(random.integers(255)), -1)
    return Sticker(_with_ink_spread(paper, module_px, random), (left, top, left + width, top + height))


def _random_symbol(kind: BarcodeFormat, random: Generator) -> zxingcpp.Barcode:
    def some(characters: str, count: int) -> str:
        return "".join(random.choice(list(characters), count))

    if kind in _DIGITS:
        return zxingcpp.create_barcode(some(string.digits, _DIGITS[kind]), kind)
    if kind == BarcodeFormat.UPCE:
        return zxingcpp.create_barcode(f"0{some('123456789', 5)}{some('56789', 1)}", kind)
    if kind == BarcodeFormat.ITF:
        return zxingcpp.create_barcode(some(string.digits, 2 * int(random.integers(3, 9))), kind)
    if kind == BarcodeFormat.Code128 and random.random() < 0.4:
        return zxingcpp.create_barcode(some(string.digits, int(random.integers(6, 22))), kind)
    if kind in (BarcodeFormat.Code128, BarcodeFormat.Code39):
        return zxingcpp.create_barcode(some(_CAPITALS, int(random.integers(4, 14))), kind)
    text = some(_WORDS, round(np.exp(random.uniform(np.log(6), np.log(200)))))
    if kind == BarcodeFormat.QRCode:
        return zxingcpp.create_barcode(text, kind, ec_level=some("LMMQH", 1))
    return zxingcpp.create_barcode(text[:80], kind)


def _as_dots(code: Array, module_px: int, radius: float) -> Array:
    """As a needle or an ink jet marks it."""
    rows, columns = ((np.indices(code.shape) % module_px) + 0.5) / module_px - 0.5
    return np.where(np.hypot(rows, columns) <= radius, code, 255).astype(np.uint8)


def _write_on(paper: Array, module_px: int, random: Generator) -> None:
    line_px = round(module_px * random.uniform(3, 12))
    font, stroke_px = int(random.integers(5)), max(1, round(line_px * random.uniform(0.05, 0.17)))
    alphabet = list(_WORDS if random.random() < 0.7 else "1Il|HM0 " + string.digits)
    for baseline in range(line_px, paper.shape[0], round(line_px * random.uniform(1.0, 1.6))):
        line = "".join(random.choice(alphabet, 2 * paper.shape[1] // line_px + 1))
        cv2.putText(paper, line, (int(random.integers(line_px)), baseline), font, line_px / 30, 0, stroke_px)
    if random.random() < 0.3:
        cv2.rectangle(paper, (0, 0), (paper.shape[1] - 1, paper.shape[0] - 1), 0, module_px)


def _with_ink_spread(paper: Array, module_px: int, random: Generator) -> Array:
    """Too much ink widens the bars, and a worn print head thins them."""
    spread_px = float(np.clip(random.normal(0, 0.12) * module_px, -1, 1))
    change = cv2.erode if spread_px > 0 else cv2.dilate
    changed = change(paper, np.ones((2, 2), np.uint8))
    return cv2.addWeighted(paper, 1 - abs(spread_px), changed, abs(spread_px), 0)
