"""A rig's inspections, written to the ledger on its own computer."""

from pathlib import Path

from filelock import FileLock, Timeout

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.ledger.storage import entries, started
from steel_inventory.ledger.storage.database import Ledger, set_setting, setting
from steel_inventory.services.evidence import with_files


class LedgerStore:
    def __init__(self, file: Path, rig: str, practice: bool = False, central: str | None = None) -> None:
        self.ledger, self._rig = Ledger(file), rig
        self._lock = FileLock(file.with_name(f".{rig}.lock"), thread_local=False)
        try:
            self._lock.acquire(timeout=5)
        except Timeout as error:
            raise InputError(f"another rig named {rig} uses {file}; give each rig its own name") from error
        wanted = {"practice": practice or None, "central": central}
        with self.ledger.reading() as connection:
            changed = {name: value for name, value in wanted.items() if setting(connection, name) != value}
        if changed:
            with self.ledger.writing() as connection:
                for name, value in changed.items():
                    set_setting(connection, name, value)

    def begin(self, inspection: Inspection) -> None:
        with self.ledger.writing() as connection:
            started.note(connection, inspection, self._rig)

    def finish(self, inspection: Inspection) -> None:
        inspection, files = with_files(inspection)
        with self.ledger.writing() as connection:
            entries.add(connection, inspection, files)
            entries.queue_for_forwarding(connection, inspection.id)
            started.forget(connection, inspection)

    def abandon(self, inspection: Inspection) -> None:
        with self.ledger.writing() as connection:
            started.forget(connection, inspection)

    def close_interrupted(self) -> list[Inspection]:
        with self.ledger.reading() as connection:
            left_open = started.of_rig(connection, self._rig)
        interrupted = []
        for begun in left_open:
            unseen = [RigReason.MAY_HAVE_PASSED_UNSEEN()] if begun.kind is Kind.PASSAGE else []
            interrupted.append(begun.not_seen(RigReason.INTERRUPTED(), *unseen))
            self.finish(interrupted[-1])
        return interrupted
