"""How unlike two descriptions are, in strangeness: 1 is about as far as pictures of one item lie apart.

There are four cues. Colour votes with its look and its tint, and depth with its form and its size.
"""

from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.perception.items.descriptions import Descriptions
from steel_inventory.perception.items.parts import Kind

LOOK, TINT, FORM, SIZE = range(4)
_CUE_AT_MOST = 2.5  # so that an item in another colour or size is still suggested
_UNMEASURED = 1.0
# The network takes tightly stacked cartons for smaller ones, but the layers' heights vouch for their size.
_SIZE_IN_A_STACK, _LAYER_TOLERANCE = 0.45, 0.02
_OTHER_HEIGHT = 1.4  # too much to be sure, and little enough to suggest the item
_COARSE_TO_FINE_PX = (80, 115)


@dataclass(frozen=True)
class _Radii:
    look: float  # cosine distance
    hue: float
    brightness: float
    form: float  # cosine distance
    size: float
    # Added for a thing of few pixels: its outline and its highlights are much of it, and they vary.
    look_if_coarse: float = 0.0
    hue_if_coarse: float = 0.0
    look_by_lie: tuple[float, float] = (0.0, 0.0)  # a heap does not look like pieces apart


# Chosen on real pairs for cutouts, and on generated loads for windows.
_CUTOUT = _Radii(
    look=0.18, hue=0.055, brightness=0.7, form=0.18, size=0.2, look_if_coarse=0.065, hue_if_coarse=0.085
)
_RADII = {
    Kind.CUTOUT: _CUTOUT,
    Kind.BESIDE: _CUTOUT,
    Kind.WINDOW: _Radii(look=0.14, hue=0.03, brightness=0.5, form=0.09, size=0.14, look_by_lie=(0.45, 0.07)),
    Kind.SCENE: _Radii(look=0.35, hue=0.3, brightness=2.0, form=0.2, size=1.0),
}


def cues(kind: Kind, seen: Descriptions, known: Descriptions) -> Array:
    """Seen parts x known parts x cues."""
    radii = _RADII[kind]
    look_radius = radii.look + np.abs(seen.lie[:, None] - known.lie)[..., :2] @ radii.look_by_lie
    detail = np.minimum(seen.detail[:, None], known.detail)
    coarseness = np.interp(detail, _COARSE_TO_FINE_PX, (1, 0))
    look_radius += coarseness * radii.look_if_coarse
    tint = (seen.tint[:, None] - known.tint) * _tint_scale(radii)
    tint[..., :-1] *= (radii.hue / (radii.hue + coarseness * radii.hue_if_coarse))[..., None]
    forms_alike = seen.form @ known.form.T
    each = [
        (1 - seen.look @ known.look.T) / look_radius,
        np.linalg.norm(tint, axis=2),
        np.where(forms_alike == 0, np.nan, 1 - forms_alike) / radii.form,
        np.abs(seen.size[:, None] - known.size) / radii.size,
    ]
    return np.asarray(np.nan_to_num(np.stack(each, axis=2), nan=_UNMEASURED).clip(0))


def voted(each_cue: Array, color_weight: float = 0.5) -> Array:
    """The soft vote of colour and depth, over the last axis."""
    weights = np.repeat([color_weight, 1 - color_weight], 2) / 2
    return np.asarray(np.sqrt(np.minimum(each_cue, _CUE_AT_MOST) ** 2 @ weights))


def nearest_cues(kind: Kind, seen: Descriptions, known: Descriptions) -> Array:
    """For each seen part, the cues of the known part that is most like it."""
    every = cues(kind, seen, known)
    return np.asarray(every[np.arange(len(seen)), voted(every).argmin(axis=1)])


def load_cues(kind: Kind, seen: Descriptions, known: Descriptions) -> Array:
    """For a whole load. One window says little, so windows are averaged before they are compared."""
    if kind is Kind.WINDOW:
        mean_seen, mean_known = seen.mean(), known.mean()
        each: Array = cues(kind, mean_seen, mean_known)[0, 0]
        if _are_level(seen, known) and not _are_whole_layers(seen, known):
            each[SIZE] = max(each[SIZE], _OTHER_HEIGHT)
        elif _are_level(seen, known) and mean_seen.size[0] < mean_known.size[0]:
            each[SIZE] *= _SIZE_IN_A_STACK
        return each
    return np.asarray(np.average(nearest_cues(kind, seen, known), axis=0, weights=seen.weight))


def summary(kind: Kind, described: Descriptions) -> Array:
    """A point for each row, such that like parts lie near one another."""
    radii = _RADII[kind]
    vectors, radius = (described.form, radii.form) if kind is Kind.WINDOW else (described.look, radii.look)
    # Half the square of the distance between unit vectors is their cosine distance.
    return np.hstack([vectors / np.sqrt(radius), described.tint * _tint_scale(radii)]).astype(np.float32)


def _are_level(seen: Descriptions, known: Descriptions) -> bool:
    """Whether a closely packed load has flat tops, and the known pieces are flat and all of one height."""
    cover, _, flatness = seen.lie.mean(axis=0)
    is_one_height = known.lie[:, 1].std() < _LAYER_TOLERANCE
    return bool(cover > 0.5 and flatness > 0.3 and known.lie[:, 2].mean() > 0.6 and is_one_height)


def _are_whole_layers(seen: Descriptions, known: Descriptions) -> bool:
    layers = np.exp(seen.lie[:, 1] - known.lie[:, 1].mean())
    return bool(np.mean(np.abs(layers - np.rint(layers)) < _LAYER_TOLERANCE * np.rint(layers)) > 0.8)


def _tint_scale(radii: _Radii) -> Array:
    return np.append(np.full(6, 1 / (radii.hue * np.sqrt(6))), 1 / radii.brightness)
