"""What is taught, learnt, approved or taken back at one rig reaches all, through the central ledger.

Both sides are compared whole, so neither a long time offline nor a restored backup leaves a gap.
"""

from collections.abc import Callable
from dataclasses import dataclass

from steel_inventory.ledger.fleet import lessons
from steel_inventory.ledger.storage.database import Ledger, LedgerError
from steel_inventory.ledger.storage.forwarding import require_alike
from steel_inventory.perception.items.site import PICTURE, Approval, Reference, Site


@dataclass(frozen=True)
class Exchanged:
    """How many references, takings back and approvals went each way."""

    sent: int = 0
    received: int = 0


class LessonExchange:
    """A ledger for practice carries only simulated references, and a real one only real references."""

    def __init__(self, site: Site, rig: str, practice: bool, with_confirmed: bool = True) -> None:
        self._site, self._rig, self._practice, self._with_confirmed = site, rig, practice, with_confirmed
        self._compared: object = None

    def once(self, central: Ledger, go_on: Callable[[], bool] = lambda: True) -> Exchanged:
        """It costs one small query while nothing has changed. It may be cut off anywhere."""
        with central.reading() as connection:
            versions = lessons.version(connection), self._site.version()
            if versions == self._compared:
                return Exchanged()
            require_alike(connection, central, self._rig, self._practice)
            theirs, their_approvals = lessons.references(connection), lessons.approvals(connection)
        ours = self._site.references(taken_back_too=True)
        to_send = self._unknown_to(theirs, ours)
        to_receive = [
            each for each in self._unknown_to(ours, theirs) if self._with_confirmed or not each.confirmed
        ]
        for step, references in ((self._send, to_send), (self._receive, to_receive)):
            for reference in references:
                if not go_on():
                    return Exchanged()
                step(central, reference)
        taken_back = self._exchange_takings_back(central, ours, theirs)
        approved = Exchanged() if self._practice else self._exchange_approvals(central, their_approvals)
        self._compared = versions
        return Exchanged(
            len(to_send) + taken_back.sent + approved.sent,
            len(to_receive) + taken_back.received + approved.received,
        )

    def _unknown_to(self, held: list[Reference], offered: list[Reference]) -> list[Reference]:
        known = {each.id for each in held}
        return [each for each in offered if each.id not in known and each.simulated == self._practice]

    def _send(self, central: Ledger, reference: Reference) -> None:
        contents, summaries = self._site.stored(reference.id)
        try:
            with central.writing(alone=False) as connection:  # nobody waits while the pictures travel
                lessons.add(connection, reference, contents, summaries, self._rig)
                central.take_turn(connection)
                lessons.note_change(connection)
        except LedgerError:
            with central.reading() as connection:  # of two rigs that learnt the same, the first is kept
                if not lessons.has(connection, reference.id):
                    raise

    def _receive(self, central: Ledger, reference: Reference) -> None:
        with central.reading() as connection:
            if reference.taken_back_ns is None:
                contents, summaries = lessons.stored(connection, reference.id)
            else:  # only so that it is not learnt again, and people can see what it was
                contents, summaries = {PICTURE: lessons.file(connection, reference.id, PICTURE) or b""}, []
        self._site.add(reference, contents, summaries)

    def _exchange_takings_back(
        self, central: Ledger, ours: list[Reference], theirs: list[Reference]
    ) -> Exchanged:
        to_send, to_receive = _still_used_by(theirs, ours), _still_used_by(ours, theirs)
        for reference in to_send:
            with central.writing() as connection:
                lessons.take_back(connection, reference.id, reference.taken_back_by or "")
        for reference in to_receive:
            self._site.take_back(reference.id, reference.taken_back_by or "")
        return Exchanged(len(to_send), len(to_receive))

    def _exchange_approvals(self, central: Ledger, theirs: list[Approval]) -> Exchanged:
        ours = self._site.every_approval()
        to_send, to_receive = lessons.newer_approvals(ours, theirs), lessons.newer_approvals(theirs, ours)
        if to_send:
            with central.writing() as connection:
                lessons.keep_approvals(connection, to_send)
        if to_receive:
            self._site.keep_approvals(to_receive)
        return Exchanged(len(to_send), len(to_receive))


def _still_used_by(held: list[Reference], offered: list[Reference]) -> list[Reference]:
    """Those of `offered` that are taken back, while `held` has them in use."""
    in_use = {each.id for each in held if each.taken_back_ns is None}
    return [each for each in offered if each.taken_back_ns is not None and each.id in in_use]
