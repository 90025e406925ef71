"""The site's time zone. It is a setting of the ledger, so every computer shows the same times."""

from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.ledger.storage.database import set_setting, setting

_SETTING = "time_zone"


def site_clock(connection: Connection) -> SiteClock:
    name = setting(connection, _SETTING)
    return SiteClock(ZoneInfo(name) if name else None)


def set_site_clock(connection: Connection, clock: SiteClock) -> None:
    set_setting(connection, _SETTING, clock.name)
