"""From what the cameras saw to the site's code for it."""

from collections.abc import Collection
from dataclasses import dataclass

from steel_inventory.domain.observation import Observation
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.ledger.catalogue import Catalogue

_CODES_SHOWN = 6


@dataclass(frozen=True)
class Naming:
    code: str | None
    assumed: bool = False  # several codes fit, and this is the one that is booked here
    question: Reason | None = None  # why a person must name it, or confirm the name

    @property
    def is_one_of_several(self) -> bool:
        return self.question is not None and self.question.cause is LineReason.SEVERAL_CODES_FIT


def name(seen: Observation, catalogue: Catalogue, booked: Collection[str] = ()) -> Naming:
    """The book may choose among the codes that fit what was seen. It never makes another code fit."""
    if seen.code or seen.item is None:
        return Naming(seen.code)
    booked_but_unlisted = sorted(code for code in booked if code not in catalogue.articles)
    look_alikes = catalogue.looking_like(seen.item)
    if not look_alikes:
        # Without a catalogue, the site's codes are the classifier's names.
        if seen.item in booked or not (booked_but_unlisted or catalogue.articles):
            return Naming(seen.item)
        return Naming(seen.item, question=LineReason.NO_CODE(item=seen.item))

    fitting = [article.code for article in look_alikes if article.fits(seen)]
    if not fitting:
        size = f" of {seen.size_mm:g} mm" if seen.size_mm else ""
        return Naming(None, question=LineReason.NO_CODE_FITS(seen=f"{seen.shape} {seen.item}{size}"))
    fitting_and_booked = [code for code in fitting if code in booked]
    if len(fitting_and_booked) == 1:
        return Naming(fitting_and_booked[0], assumed=len(fitting) > 1)
    if len(fitting) > 1:
        codes = fitting_and_booked or fitting
        shown = codes[:_CODES_SHOWN] + ["others"] * (len(codes) > _CODES_SHOWN)
        return Naming(None, question=LineReason.SEVERAL_CODES_FIT(codes=shown))
    if booked_but_unlisted:
        return Naming(fitting[0], question=LineReason.BOOKED_CODE_UNKNOWN(code=booked_but_unlisted[0]))
    return Naming(fitting[0])
