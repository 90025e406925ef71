"""Whole photos with generated labels whose texts are known, to score a reader on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.learning.labels.photographing import HARDSHIPS, as_a_phone_saves_it, paste, photographed
from steel_inventory.learning.labels.stickers import Pattern, random_code, random_decoy

KINDS = ("plain", "large", "many", *HARDSHIPS)
_MODULES_PX = {"small": (1.3, 2.2), "large": (6.0, 25.0), "many": (1.8, 3.2), "blurred": (2.2, 9.0)}
_USUAL_MODULES_PX = (2.2, 6.0)


@dataclass(frozen=True)
class Trial:
    kind: str
    photo: Color
    codes: Sequence[Pattern]


def trial(background: Color, kind: str, random: Generator) -> Trial:
    photo = cv2.cvtColor(background, cv2.COLOR_BGR2GRAY)
    taken = np.zeros(photo.shape, bool)
    patterns = [random_code(random) for _ in range({"many": 16, "large": 1}.get(kind, 3))]
    patterns += [random_decoy(random), random_decoy(random)]
    shown = [pattern for pattern in patterns if _pasted(pattern, kind, photo, taken, random)]
    saved = cv2.cvtColor(as_a_phone_saves_it(photo, random), cv2.COLOR_GRAY2BGR)
    return Trial(kind, saved, [pattern for pattern in shown if pattern.text])


def _pasted(pattern: Pattern, kind: str, photo: Array, taken: Array, random: Generator) -> bool:
    """Whether there was room for it."""
    smallest_px, largest_px = _MODULES_PX.get(kind, _USUAL_MODULES_PX)
    module_px = math.exp(random.uniform(math.log(smallest_px), math.log(largest_px)))
    module_px = max(
        min(module_px, min(photo.shape) / (max(pattern.modules.shape) + 35)), min(smallest_px, 2.2)
    )
    hardships = {kind, *(each for each in ("tilted", "glare", "faint") if random.random() < 0.08)}
    patch = photographed(pattern, module_px, hardships, random)
    height, width = patch.grey.shape
    for _ in range(30 if height < photo.shape[0] and width < photo.shape[1] else 0):
        top, left = (
            int(random.integers(photo.shape[0] - height)),
            int(random.integers(photo.shape[1] - width)),
        )
        place = taken[top : top + height, left : left + width]
        if not place[patch.cover > 0.1].any():
            paste(patch, photo, left, top)
            place |= patch.code
            return True
    return False
