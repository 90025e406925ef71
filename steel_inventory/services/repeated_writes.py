"""A write that is sent twice with one key is done once."""

import json
import threading
import uuid
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.roles import Actor
from steel_inventory.domain.values import name_of
from steel_inventory.ledger.accounts import answered_writes
from steel_inventory.ledger.accounts.answered_writes import AnsweredWrite
from steel_inventory.ledger.storage.database import Ledger

# A repeat often comes while the first is still being done. Other writes must not wait, as for a signature.
_IN_PROGRESS: "WeakValueDictionary[tuple[str, str], threading.Lock]" = WeakValueDictionary()
_LOOKING_UP = threading.Lock()


class KeyReused(InputError):
    pass


def once(
    ledger: Ledger, actor: Actor, key: str, request_hash: str, write: Callable[[], tuple[Any, int]]
) -> tuple[Any, int]:
    """The answer and its status. A write that was refused does not use up its key."""
    key = name_of("idempotency key", key)
    with _LOOKING_UP:
        one_at_a_time = _IN_PROGRESS.setdefault((actor.name, key), threading.Lock())
    with one_at_a_time:
        with ledger.reading() as connection:
            earlier = answered_writes.find(connection, actor.name, key)
        if earlier and earlier.request_hash != request_hash:
            raise KeyReused(f"the key {key} was used for another request")
        if earlier:
            return earlier.answer, earlier.status
        answer, status = write()
        with ledger.writing() as connection:
            answered_writes.add(connection, actor.name, key, AnsweredWrite(request_hash, status, answer))
    return answer, status


def id_for(actor: Actor, key: str | None) -> str:
    """Of a new book or record. A repeat gets the same, which covers a crash before the answer is kept."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, json.dumps([actor.name, key])) if key else uuid.uuid4())
