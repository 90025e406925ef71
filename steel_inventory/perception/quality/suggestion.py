"""Gate limits that fit a rig's own good frames."""

import math
from collections.abc import Sequence

import numpy as np

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.verdict import Verdict
from steel_inventory.perception.quality.gate import GateLimits

MIN_FRAMES = 10


def suggest_limits(verdicts: Sequence[Verdict]) -> GateLimits:
    """Limits a margin beyond all but the most extreme frames, so that a stray bad one changes nothing."""
    scored = [(v.brisque, v.mean, v.edge_width) for v in verdicts if v.brisque is not None]
    if len(scored) < MIN_FRAMES:
        raise InputError(
            f"a suggestion needs {MIN_FRAMES} good frames that are not flat; there are {len(scored)}"
        )
    ordered, spare = np.sort(np.array(scored), axis=0), max(1, len(scored) // 20)
    (_, darkest, _), (worst, brightest, widest) = ordered[spare], ordered[-1 - spare]
    return GateLimits(
        max_brisque=math.ceil(worst + 5),
        min_mean=max(30, math.floor(min(darkest, 200) - 20)),
        max_mean=min(225, math.ceil(max(brightest, 55) + 20)),
        max_edge_width=round(min(widest + 1.5, 5.7), 1),
    )
