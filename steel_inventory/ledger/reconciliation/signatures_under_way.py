"""A signature takes seconds to store. Whoever saves something meanwhile must hear that it comes too late."""

import time

from sqlalchemy import Connection

from steel_inventory.ledger.storage.database import set_setting, setting

_SETTING = "signatures_under_way"
_ABANDONED_AFTER_NS = 600 * 10**9  # its process has died


def begin(connection: Connection, take: str, signed_ns: int) -> None:
    set_setting(connection, _SETTING, [*every(connection), (take, signed_ns)])


def end(connection: Connection, take: str, signed_ns: int) -> None:
    set_setting(
        connection, _SETTING, [each for each in every(connection) if each != (take, signed_ns)] or None
    )


def every(connection: Connection) -> list[tuple[str, int]]:
    """Each one's stock-take and moment."""
    since_ns = time.time_ns() - _ABANDONED_AFTER_NS
    return [
        (take, signed_ns) for take, signed_ns in setting(connection, _SETTING) or () if signed_ns > since_ns
    ]
