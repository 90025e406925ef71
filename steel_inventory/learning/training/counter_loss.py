"""How far the counter's maps are from what the labels, or a teacher, say."""

import torch
from torch import Tensor
from torch.nn import functional

from steel_inventory.perception.bars import layout

Maps = dict[str, Tensor]  # for a batch, by the names in `counter_targets.Targets`

_FOCUS = 1.0  # the focal loss's exponent: most cells are easy, and the errors are in the rest
_DESCRIBED_FROM = 0.15


def targets_from(maps: Tensor) -> Maps:
    """A teacher's answer as targets. It judges every cell."""
    centred = maps[:, layout.CENTRED].sigmoid()
    return {
        "centred": centred,
        "centre_weight": torch.ones_like(centred),
        "near_a_centre": centred * (centred > _DESCRIBED_FROM),
        "on_an_end": maps[:, layout.ON_AN_END].sigmoid(),
        "end_weight": torch.ones_like(centred),
        "covered": maps[:, layout.COVERED].sigmoid(),
        "offset": maps[:, layout.OFFSET],
        "log_width": maps[:, layout.LOG_WIDTH],
        "log_slenderness": maps[:, layout.LOG_SLENDERNESS].clamp(min=0),
        "shape": maps[:, layout.SHAPE].argmax(dim=1),
    }


def counter_loss(maps: Tensor, targets: Maps) -> Tensor:
    centred, near, on_an_end = targets["centred"], targets["near_a_centre"], targets["on_an_end"]
    finding = _focal_loss(maps[:, layout.CENTRED], centred, targets["centre_weight"])

    narrow_px = (targets["log_width"] - targets["log_slenderness"]).exp() * layout.BAR_WIDTH_PX
    misplaced = (maps[:, layout.OFFSET] - targets["offset"]).abs().sum(dim=1) * layout.STRIDE / narrow_px
    too_slender = (maps[:, layout.LOG_SLENDERNESS] - targets["log_slenderness"]).abs()
    misshaped = functional.cross_entropy(
        maps[:, layout.SHAPE], targets["shape"].long(), reduction="none", label_smoothing=0.01
    )
    describing = _mean(1.5 * misplaced + 0.4 * too_slender + 0.12 * misshaped, near)
    missized = (maps[:, layout.LOG_WIDTH] - targets["log_width"]).abs()
    loss = finding + describing + 0.6 * _mean(missized, on_an_end**2)
    if maps.shape[1] == layout.CHANNELS:
        loss = loss + 0.5 * _focal_loss(maps[:, layout.ON_AN_END], on_an_end, targets["end_weight"])
        loss = loss + 0.15 * _focal_loss(maps[:, layout.COVERED], targets["covered"], targets["end_weight"])
    return loss


def _focal_loss(logits: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    surprise = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    hardness = (torch.sigmoid(logits) - truth).abs() ** _FOCUS
    return (surprise * hardness * weights).sum() / (truth * weights).sum().clamp(min=300)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)
