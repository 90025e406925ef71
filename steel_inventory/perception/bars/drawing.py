"""The marked picture. Marks differ by shape as well as colour."""

import math

import cv2

from steel_inventory.domain.arrays import Color
from steel_inventory.domain.bars import BarCount, Region

SURE = (80, 230, 60)
DOUBTFUL = (40, 40, 255)
SUSPECT = (0, 215, 255)
LEFT_OUT = (170, 170, 170)
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)


def draw_marks(photo: Color, result: BarCount, roi: Region | None = None) -> Color:
    """Green dots on sure bars, red crosses on doubtful ones, yellow rings where one may be hiding.

    Ends that are not in the count get a grey dash.
    """
    marked = photo.copy()
    for bar in result.bars:
        if not result.is_counted(bar):
            start, end = ((int(bar.x + side * bar.narrow / 5), int(bar.y)) for side in (-1, 1))
            cv2.line(marked, start, end, LEFT_OUT, max(1, round(bar.narrow / 10)), cv2.LINE_AA)
    for bar in result.counted_bars:
        centre, radius = (int(bar.x), int(bar.y)), max(2, round(math.sqrt(bar.size * bar.narrow) * 0.13))
        for color, rim in ((_WHITE if bar.doubtful else _BLACK, max(1, radius // 4)), (None, 0)):
            if bar.doubtful:
                size, stroke = 4 * radius, max(1, radius * 2 // 3) + 2 * rim
                cv2.drawMarker(
                    marked, centre, color or DOUBTFUL, cv2.MARKER_TILTED_CROSS, size, stroke, cv2.LINE_AA
                )
            else:
                cv2.circle(marked, centre, radius + rim, color or SURE, -1, cv2.LINE_AA)
    for suspect in result.suspects:
        centre, stroke = (int(suspect.x), int(suspect.y)), max(1, round(suspect.narrow * 0.06))
        for color, width in ((_BLACK, 2 * stroke), (SUSPECT, stroke)):
            cv2.circle(marked, centre, round(suspect.narrow * 0.4), color, width, cv2.LINE_AA)
    if len(result.bundles) > 1:
        for bundle in result.bundles:
            draw_region(marked, bundle.box)
            text = str(bundle.count) if bundle.in_count else f"({bundle.count})"
            _write(marked, text, (bundle.box.x + 4, bundle.box.y + bundle.box.height - 6), _WHITE)
    if roi is not None:
        draw_region(marked, roi)
    amount = "no bars" if result.count is None else f"{result.count} {result.shape}: {result.status}"
    return captioned(marked, amount.replace("_", " "), sure=result.status == "counted")


def draw_region(picture: Color, region: Region) -> None:
    cv2.rectangle(picture, tuple(region), _WHITE, max(1, picture.shape[1] // 500))


def captioned(picture: Color, text: str, sure: bool) -> Color:
    picture, scale = picture.copy(), _text_scale(picture)
    _write(picture, text, (round(14 * scale), round(38 * scale)), SURE if sure else SUSPECT)
    return picture


def _text_scale(picture: Color) -> float:
    return max(0.35, int(max(picture.shape[:2])) / 1300)


def _write(picture: Color, text: str, corner: tuple[int, int], color: tuple[int, int, int]) -> None:
    """Outlined, since a box behind the text could hide a bar."""
    scale = _text_scale(picture)
    stroke = max(1, round(2 * scale))
    for dx in (-stroke, 0, stroke):
        for dy in (-stroke, 0, stroke):
            at = (corner[0] + dx, corner[1] + dy)
            cv2.putText(picture, text, at, cv2.FONT_HERSHEY_SIMPLEX, scale, _BLACK, stroke, cv2.LINE_AA)
    cv2.putText(picture, text, corner, cv2.FONT_HERSHEY_SIMPLEX, scale, color, stroke, cv2.LINE_AA)
