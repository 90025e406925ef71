"""Why the quality gate rejects a frame."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class GateReason(Cause):
    TOO_DARK = "too dark: mean grey {mean:.1f} is under {limit:g}"
    TOO_BRIGHT = "too bright: mean grey {mean:.1f} is over {limit:g}"
    TOO_SMALL = "too small: {width}x{height} has a side under {limit} px"
    FLAT = "flat: contrast {contrast:.1f} is under {limit:g}"
    DISTORTED = "distorted: BRISQUE {score:.1f} is not under {limit:g}"
    BLURRED = "blurred: edge width {edge_width:.1f} is over {limit:g}"
