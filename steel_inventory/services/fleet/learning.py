"""How a rig's classifier keeps up with the other rigs, and with what people confirm."""

from collections.abc import Callable

from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.site import Reference
from steel_inventory.services.confirmed_counts import Learner
from steel_inventory.services.fleet.lessons import LessonExchange


class RigLearning:
    def __init__(
        self,
        classifier: Classifier,
        rig: str,
        practice: bool,
        shares: bool = True,
        learns: bool = True,
        has_sweeps: bool = True,
    ) -> None:
        """`shares` is for a central ledger. A rig's own has nobody to share with.

        A rig without sweeps of its own leaves the learning of confirmed counts to the others.
        """
        self._exchange = (
            LessonExchange(classifier.site, rig, practice, with_confirmed=learns) if shares else None
        )
        self._classifier = classifier
        self._learner = Learner(classifier) if learns and has_sweeps else None

    def use(self, classifier: Classifier) -> None:
        """After a change of model, on the same site."""
        if self._learner and classifier is not self._classifier:
            self._learner = Learner(classifier)
        self._classifier = classifier

    def catch_up(self, ledger: Ledger, go_on: Callable[[], bool] = lambda: True) -> list[Reference]:
        """Returns what this rig learnt itself. What another has learnt already is only fetched."""
        if self._exchange:
            self._exchange.once(ledger, go_on)
        learnt = self._learner.catch_up(ledger) if self._learner and go_on() else []
        if self._exchange and self._learner:
            self._exchange.once(ledger, go_on)
        return learnt
