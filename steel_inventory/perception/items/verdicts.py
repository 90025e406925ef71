"""One answer from what the networks, the photographs and the site's references each say."""

from collections.abc import Sequence
from dataclasses import replace

from steel_inventory.domain.classification import BARS, EMPTY, UNKNOWN, Classification
from steel_inventory.domain.reasons.base import Reason, distinct, has
from steel_inventory.domain.reasons.items import ItemReason
from steel_inventory.domain.status import Status
from steel_inventory.perception.items.matching import SURE, Match

_PHOTOGRAPHS_IN_REACH = 1.2
_SERIOUS_RIVAL = 1.1  # in strangeness
_ONLY_NOTES = (ItemReason.NOT_APPROVED, ItemReason.COLOR_ALONE)


def of_match(match: Match) -> Classification:
    status = Status.REVIEW if match.doubts else Status.IDENTIFIED
    return Classification(status, match.item, match.probabilities, match.doubts, True, "", match.others)


def in_doubt(result: Classification, reason: Reason) -> Classification:
    return replace(result, status=Status.REVIEW, reasons=distinct([reason, *result.reasons]))


def with_photographs(networks: Classification, strangeness: float) -> Classification:
    """A view that is like real photographs of bars is not known only from renders."""
    is_other = is_firm(networks) and networks.item != BARS
    if strangeness > (1 if networks.item else _PHOTOGRAPHS_IN_REACH):
        return networks
    share = round(1 / (1 + (strangeness / _PHOTOGRAPHS_IN_REACH) ** 12), 4)
    probabilities = {name: round(each * (1 - share), 4) for name, each in networks.probabilities.items()}
    probabilities[BARS] = round(probabilities[BARS] + share, 4)
    notes = tuple(reason for reason in networks.reasons if reason.cause is ItemReason.COLOR_ALONE)
    result = Classification(Status.IDENTIFIED, BARS, probabilities, notes, networks.used_depth, "")
    if is_other:
        return in_doubt(result, ItemReason.LOOKS_ALIKE(items=[BARS, networks.item]))
    return result if strangeness <= 1 else in_doubt(result, ItemReason.UNUSUAL(item=BARS))


def with_match(networks: Classification, match: Match | None, classes: Sequence[str]) -> Classification:
    """A site's own item is more exact than a trained class: its 15 kV insulator is an insulator too."""
    if match is None:
        return networks
    if not is_firm(networks):
        is_vague = match.strangeness > _SERIOUS_RIVAL and networks.item not in (None, EMPTY)
        return networks if is_vague else of_match(match)
    if networks.item == match.item:
        return of_match(match) if match.others or not match.doubts else networks
    if match.item in classes:
        is_settled = networks.item in match.in_reach and match.doubts and not match.others
        if is_settled:  # the networks were trained to tell these two apart
            return networks
    elif match.strangeness <= SURE or (networks.item == EMPTY and match.strangeness <= _SERIOUS_RIVAL):
        return of_match(match)
    if match.strangeness > _SERIOUS_RIVAL:
        return networks
    return in_doubt(of_match(match), ItemReason.LOOKS_ALIKE(items=[match.item, networks.item]))


def stands_alone(match: Match, classes: Sequence[str]) -> bool:
    """Whether a sweep's match decides whatever the networks say, so that they need not run."""
    is_near = match.strangeness <= _SERIOUS_RIVAL and match.item not in classes
    return match.reference.is_sweep and (is_near or not match.doubts)


def requiring_reach(result: Classification, match: Match | None) -> Classification:
    """For an item of which the site has shown the foreground: the load must be something like that."""
    if result.item is None or (match is not None and result.item in match.in_reach):
        return result
    return in_doubt(result, ItemReason.UNUSUAL(item=result.item))


def likelier(matches: Sequence[Match]) -> Match | None:
    """Of a load's match by its surface and that by its views, which are among different items."""
    if not matches:
        return None
    best, *rivals = sorted(matches, key=lambda match: match.strangeness)
    if best.doubts or not rivals or rivals[0].strangeness > SURE:
        return best
    return replace(best, doubts=(ItemReason.LOOKS_ALIKE(items=[best.item, rivals[0].item]),))


def only_a_guess(result: Classification, item: str) -> Classification:
    notes = [reason for reason in result.reasons if reason.cause is ItemReason.COLOR_ALONE]
    reasons = (ItemReason.NO_FOREGROUND(item=item), *notes)
    return replace(
        result, status=Status.REVIEW, item=item, probabilities={item: 0.5, UNKNOWN: 0.5}, reasons=reasons
    )


def with_views(together: Classification, views: Sequence[Classification]) -> Classification:
    """Views that are each sure of another item show a mixed load."""
    sure = [view.item for view in views if view.item and view.item != EMPTY and is_firm(view)]
    if len(items := list(dict.fromkeys(sure))) < 2:
        return together
    items.sort(key=lambda item: -together.probabilities.get(item, 0))
    reasons = (ItemReason.SEVERAL_ITEMS(items=items),)
    return replace(together, status=Status.REVIEW, item=items[0], reasons=reasons, others=tuple(items[1:]))


def with_load(networks: Classification) -> Classification:
    """Depth has found a load, so the place is not empty whatever it looks like."""
    if networks.item != EMPTY:
        return networks
    return replace(networks, status=Status.UNKNOWN, item=None, reasons=(ItemReason.LOAD_UNKNOWN(),))


def without_load(is_surely_empty: bool, views: Sequence[Classification], needs_proof: bool) -> Classification:
    doubts = []
    if not is_surely_empty or any(is_firm(view) and view.item != EMPTY for view in views):
        doubts.append(ItemReason.MAY_NOT_BE_EMPTY())
    if needs_proof:
        doubts.append(ItemReason.EMPTY_NOT_CONFIRMED())
    status = Status.REVIEW if doubts else Status.IDENTIFIED
    return Classification(status, EMPTY, {EMPTY: 1.0}, tuple(doubts), True, "")


def is_firm(result: Classification) -> bool:
    """Sure, but perhaps for an approval."""
    return result.item is not None and all(has([reason], *_ONLY_NOTES) for reason in result.reasons)
