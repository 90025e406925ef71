"""The soft vote of the two networks, and what follows from it alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field, model_validator

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.classification import UNKNOWN, Classification
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.items import ItemReason
from steel_inventory.domain.status import Status
from steel_inventory.domain.validation import SettingsPath, StrictModel
from steel_inventory.perception.items.card import ClassifierCard
from steel_inventory.perception.items.gallery import USUAL_RADII, strangeness

_FIRM = 0.8
_UNUSUAL, _OUTSIDE_CATALOGUE = 1.1, 1.25  # in strangeness
_NEARNESS_POWER = 10  # a taught item that is 15 % nearer than the next gets 80 %


class VoteSettings(StrictModel):
    color_weight: float | None = Field(default=None, ge=0, le=1)  # by default, the weight that training found
    depth_weight: float | None = Field(default=None, ge=0, le=1)
    min_probability: float = Field(default=0.7, ge=0.5, le=1)
    min_valid_depth: float = Field(default=0.4, gt=0, le=1)
    site: SettingsPath | None = (
        None  # for taught items; by default the model's folder, or the user's data folder
    )

    @model_validator(mode="after")
    def _weights_sum_to_one(self) -> "VoteSettings":
        weights = [weight for weight in (self.color_weight, self.depth_weight) if weight is not None]
        if len(weights) == 2 and abs(sum(weights) - 1) > 1e-6:
            raise ValueError("color_weight and depth_weight must sum to 1")
        return self

    def share_of_color(self, by_default: float) -> float:
        if self.color_weight is not None:
            return self.color_weight
        return by_default if self.depth_weight is None else 1 - self.depth_weight


@dataclass(frozen=True)
class Opinions:
    color: Array  # a probability for each of the card's classes
    depth: Array | None
    distances: dict[str, Array]  # from `Gallery.distances`


def mean_opinions(views: Sequence[Opinions]) -> Opinions:
    """Of several views of one load. Depth counts only if every view has it."""
    depths = [view.depth for view in views if view.depth is not None]
    return Opinions(
        np.mean([view.color for view in views], axis=0),
        np.mean(depths, axis=0) if len(depths) == len(views) else None,
        {name: np.mean([view.distances[name] for view in views], axis=0) for name in views[0].distances},
    )


def soft_vote(color: Array, depth: Array | None, color_weight: float) -> Array:
    return color if depth is None else color_weight * color + (1 - color_weight) * depth


def decide(opinions: Opinions, card: ClassifierCard, settings: VoteSettings, real: bool) -> Classification:
    """`real` is false for rendered and simulated pictures, for which no item needs an approval."""
    blend = soft_vote(opinions.color, opinions.depth, settings.share_of_color(card.color.weight))
    strange = {
        name: strangeness(opinions.distances[name], np.array([item.color_radius, item.depth_radius]))
        for name, item in card.items.items()
    }
    probabilities = _with_taught_items(
        dict(zip(card.classes, blend.tolist(), strict=True)), opinions, strange
    )
    item = max(probabilities, key=probabilities.__getitem__)

    def result(status: Status, reasons: list[Reason]) -> Classification:
        used_depth = opinions.depth is not None
        notes = [] if used_depth else [ItemReason.COLOR_ALONE()]
        rounded = {name: round(probability, 4) for name, probability in probabilities.items()}
        named = None if status is Status.UNKNOWN else item
        return Classification(status, named, rounded, (*reasons, *notes), used_depth, card.model_hash)

    if item == UNKNOWN:
        return result(Status.UNKNOWN, [ItemReason.OUTSIDE_CATALOGUE()])
    if strange[item] > _OUTSIDE_CATALOGUE:
        return result(Status.UNKNOWN, [ItemReason.UNLIKE_ITEM(item=item)])

    doubts = []
    if item in card.classes and opinions.depth is not None:
        by_color, by_depth = card.classes[opinions.color.argmax()], card.classes[opinions.depth.argmax()]
        if by_color != by_depth and min(opinions.color.max(), opinions.depth.max()) >= _FIRM:
            doubts.append(ItemReason.NETWORKS_DISAGREE(color=by_color, depth=by_depth))
    if probabilities[item] < settings.min_probability:
        doubts.append(ItemReason.LOW_PROBABILITY(item=item, probability=round(probabilities[item], 4)))
    if strange[item] > _UNUSUAL:
        doubts.append(ItemReason.UNUSUAL(item=item))
    if item not in card.classes:
        doubts.append(ItemReason.TAUGHT_WITH_BACKGROUND(item=item))
    elif real and not card.items[item].books_real_stock:
        doubts.append(ItemReason.NOT_APPROVED(item=item))
    return result(Status.REVIEW if doubts else Status.IDENTIFIED, doubts)


def _with_taught_items(
    blend: dict[str, float], opinions: Opinions, strange: dict[str, float]
) -> dict[str, float]:
    """Items taught under format 1 compete, by nearness, with the networks' classes as a whole."""
    nearness = {
        name: strangeness(opinions.distances[name], USUAL_RADII) ** -_NEARNESS_POWER for name in strange
    }
    taught = {
        name: nearness[name] for name in strange if name not in blend and strange[name] <= _OUTSIDE_CATALOGUE
    }
    trained = max(nearness[name] for name in blend if name != UNKNOWN)
    total = trained + sum(taught.values())
    shares = {name: probability * trained / total for name, probability in blend.items()}
    return shares | {name: near / total for name, near in taught.items()}
