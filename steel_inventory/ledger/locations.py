"""The site's list of locations. Without one, any name is a location."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, select

from steel_inventory.domain.locations import Location, UnlistedLocation, as_listed
from steel_inventory.ledger.storage import memory
from steel_inventory.ledger.storage.database import Ledger, set_setting, setting
from steel_inventory.ledger.storage.schema.book_tables import locations as table
from steel_inventory.ledger.storage.versions import Version

_REVISION = "locations_revision"


def listed(connection: Connection) -> dict[str, Location]:
    """By name, in the order of their names."""

    def read() -> dict[str, Location]:
        rows = sorted(connection.execute(select(table)), key=lambda row: row.name)
        return {row.name: Location(**row._mapping) for row in rows}

    key = Version.seen_by(connection).origin, revision(connection)
    return dict(memory.constant(connection, "lists of locations", key, read))


def one(connection: Connection, name: str) -> Location:
    """One that is not listed has only its name."""
    row = connection.execute(select(table).where(table.c.name == name)).first()
    return Location(**row._mapping) if row else Location(name)


def revision(connection: Connection) -> int:
    """It goes up with each change of the list."""
    return int(setting(connection, _REVISION) or 0)


def has_a_list(connection: Connection) -> bool:
    return connection.scalar(select(table.c.name).limit(1)) is not None


def listed_name(connection: Connection, name: str, adding: bool = False) -> str:
    """The list's spelling of it. One that the list lacks is refused, or added."""
    if connection.scalar(select(table.c.name).where(table.c.name == name)):
        return name
    try:
        return as_listed(name, listed(connection))
    except UnlistedLocation as error:
        if not adding:
            raise UnlistedLocation(f"{error}; if it is right, say that it is new (--new)") from None
    add(connection, [Location(name)])
    return name


def add(connection: Connection, locations: Sequence[Location]) -> None:
    if locations:
        connection.execute(table.insert(), list(map(asdict, locations)))
    set_setting(connection, _REVISION, revision(connection) + 1)


def replace_list(connection: Connection, locations: Sequence[Location]) -> None:
    connection.execute(table.delete())
    add(connection, locations)


def copy_list(central: Ledger, local: Ledger) -> None:
    """A rig checks its goals against its own copy, and so goes on where the network does not reach."""
    with central.reading() as there, local.reading() as here:
        theirs, ours = listed(there), listed(here)
    if theirs != ours:
        with local.writing() as here:
            replace_list(here, list(theirs.values()))
