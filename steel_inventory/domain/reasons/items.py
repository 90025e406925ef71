"""Why the classifier is in doubt, or does not know the item."""

from enum import unique

from steel_inventory.domain.reasons.base import Cause


@unique
class ItemReason(Cause):
    COLOR_ALONE = "depth is missing or mostly invalid: judged on colour alone"
    OUTSIDE_CATALOGUE = "it looks like the things outside the catalogue"
    UNLIKE_ITEM = "it is unlike every known picture of the likeliest item, {item}"
    NETWORKS_DISAGREE = "the networks disagree: colour says {color}, depth says {depth}"
    LOW_PROBABILITY = "{item} has a probability of only {probability:.2f}"
    UNUSUAL = "it looks unusual for {item}"
    NOT_APPROVED = "{item} is known only from renders; approve it with `evaluate classifier`"
