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
    TAUGHT_WITH_BACKGROUND = "{item} was taught from whole pictures, background and all; teach it again"
    NO_FOREGROUND = "the load cannot be told from its background here, so {item} is only a guess"
    PARTLY_OUT_OF_VIEW = "it looks like {item}, but runs out of the picture"
    OTHER_SIZE = "it looks like {item}, but its size differs"
    LOOKS_ALIKE = "it could be any of {items}"
    SEVERAL_ITEMS = "mixed: {items}"
    LONE_REFERENCE = "it matches only reference {reference}, which is unlike the others of {item}"
    LOAD_UNKNOWN = "something lies there that is unlike every known item"
    MAY_NOT_BE_EMPTY = "no load was found, but something flat, black or out of view may lie there"
    EMPTY_NOT_CONFIRMED = "no real empty location has been taught or confirmed yet"
