"""A photo whose bundles lie at different locations becomes one record for each location."""

import uuid
from dataclasses import replace

from sqlalchemy import Connection

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Kind
from steel_inventory.ledger.storage import entries, pictures
from steel_inventory.ledger.storage.entries import Entry


def id_of_copy(record_id: str, revision: int, location: str) -> str:
    """The same for a form that is sent twice."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{record_id} {revision} {location}"))


def copy_of_photo(connection: Connection, photo: Entry, location: str) -> Entry:
    """A draft with the same pictures, so that each location's count has its own evidence and history."""
    if photo.kind is not Kind.PHOTO:
        raise InputError("only the bundles of a photo can go to different locations")
    recorded = entries.as_recorded(connection, photo.id)
    stored = {
        name: pictures.content(connection, photo.id, name) for name in pictures.names(connection, photo.id)
    }
    copy = replace(recorded, id=id_of_copy(photo.id, photo.revision, location), stamp_ns=photo.stamp_ns)
    return entries.add(connection, copy, {name: content for name, content in stored.items() if content})
