"""From what the cameras saw to the site's code for it."""

from collections.abc import Collection
from dataclasses import dataclass

from steel_inventory.domain.observation import Observation
from steel_inventory.domain.reasons.base import Reason
from steel_inventory.domain.reasons.labels import LabelReason
from steel_inventory.domain.reasons.lines import LineReason
from steel_inventory.ledger.catalogue import Catalogue
from steel_inventory.ledger.reconciliation.labelled_codes import codes_on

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
    """A label, or else the book, may choose among the codes that fit. Neither makes another code fit."""
    if seen.code or seen.item is None:
        return Naming(seen.code)
    by_sight = _by_sight(seen, seen.item, catalogue, booked)
    labelled = codes_on(seen.labels, catalogue)
    if len(labelled) > 1:
        return Naming(by_sight.code, question=LabelReason.LABELS_DISAGREE(codes=labelled[:_CODES_SHOWN]))
    if not labelled:
        return by_sight
    article = catalogue.articles[labelled[0]]
    if article.item == seen.item and article.fits(seen):
        return Naming(article.code)
    contradiction = LabelReason.LABEL_CONTRADICTS(code=article.code, seen=_described(seen))
    return Naming(by_sight.code, question=contradiction)


def _by_sight(seen: Observation, item: str, catalogue: Catalogue, booked: Collection[str]) -> Naming:
    booked_but_unlisted = sorted(code for code in booked if code not in catalogue.articles)
    look_alikes = catalogue.looking_like(item)
    if not look_alikes:
        # Without a catalogue, the site's codes are the classifier's names.
        if item in booked or not (booked_but_unlisted or catalogue.articles):
            return Naming(item)
        return Naming(item, question=LineReason.NO_CODE(item=item))

    fitting = catalogue.codes_fitting(item, seen)
    if not fitting:
        return Naming(None, question=LineReason.NO_CODE_FITS(seen=_described(seen)))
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


def _described(seen: Observation) -> str:
    size = f"of {seen.size_mm:g} mm" if seen.size_mm else None
    return " ".join(filter(None, (seen.shape, seen.item, size)))
