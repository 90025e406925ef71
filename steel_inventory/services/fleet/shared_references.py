"""The references that the rigs share, for a controller who has only the central ledger."""

from steel_inventory.domain.errors import NotFound
from steel_inventory.domain.roles import Actor, Role
from steel_inventory.ledger.fleet import lessons
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.items.site import PICTURE, Reference, doubted


def every(ledger: Ledger) -> tuple[list[Reference], set[str]]:
    """The newest first, and the ids of those that are held back."""
    with ledger.reading() as connection:
        references = lessons.references(connection)
    return references[::-1], doubted(references)


def picture(ledger: Ledger, reference_id: str) -> bytes:
    with ledger.reading() as connection:
        if not (content := lessons.file(connection, reference_id, PICTURE)):
            raise NotFound(f"there is no reference {reference_id}")
        return content


def take_back(ledger: Ledger, actor: Actor, reference_id: str) -> None:
    actor.require(Role.CONTROLLER, "take a reference back")
    with ledger.entering() as connection:
        lessons.take_back(connection, reference_id, actor.name)
