"""Reading and choosing the site's time zone."""

from steel_inventory.domain.roles import Actor, Role
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.ledger.time_zone import set_site_clock, site_clock


def clock_of(ledger: Ledger) -> SiteClock:
    with ledger.reading() as connection:
        return site_clock(connection)


def set_time_zone(ledger: Ledger, actor: Actor, name: str) -> SiteClock:
    """No stored moment changes: only how moments are shown, and how typed ones are read."""
    actor.require(Role.CONTROLLER, "set the site's time zone")
    clock = SiteClock.named(name)
    with ledger.writing() as connection:
        set_site_clock(connection, clock)
    return clock
