"""Keeping a visit while the rig is on it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.visits import Visit
from steel_inventory.rigs.mission.ports import WorkList

_RENEWALS_A_LEASE = 3


@contextmanager
def renewing(work: WorkList, visit: Visit) -> Iterator[threading.Event]:
    """The event says that the visit was withdrawn. A thread renews, so a slow network delays no stop."""
    is_over, is_withdrawn = threading.Event(), threading.Event()

    def renew() -> None:
        while not is_over.wait(visit.lease_s / _RENEWALS_A_LEASE):
            try:
                work.renew(visit)
            except OSError:
                continue  # what the rig sees is welcome even after the lease has lapsed
            except InputError:
                is_withdrawn.set()
                return

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield is_withdrawn
    finally:
        is_over.set()
