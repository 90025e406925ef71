"""A rig's inspections, written to the ledger on its own computer."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Connection, select

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.values import MAX_NAME, tidy
from steel_inventory.imaging.encoding import jpeg
from steel_inventory.ledger.storage import entries, schema
from steel_inventory.ledger.storage.database import Ledger, set_setting, setting
from steel_inventory.ledger.storage.entries import Entry
from steel_inventory.rigs.report import as_row, marked_picture, subject_from
from steel_inventory.rigs.result import Inspection, Subject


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

    def begin(self, subject: Subject) -> None:
        with self.ledger.writing() as connection:
            _forget(connection, subject)
            connection.execute(
                schema.started.insert().values(id=subject.id, rig=self._rig, subject=asdict(subject))
            )

    def finish(self, inspection: Inspection) -> None:
        details, pictures = with_evidence(inspection)
        with self.ledger.writing() as connection:
            entries.add(connection, entry_of(inspection, self._rig), details, pictures)
            connection.execute(schema.outbox.insert().values(record_id=inspection.subject.id))
            _forget(connection, inspection.subject)

    def abandon(self, subject: Subject) -> None:
        with self.ledger.writing() as connection:
            _forget(connection, subject)

    def close_interrupted(self) -> list[Inspection]:
        with self.ledger.reading() as connection:
            rows = connection.scalars(
                select(schema.started.c.subject).where(schema.started.c.rig == self._rig)
            ).all()
        interrupted = []
        for subject in map(subject_from, rows):
            unseen = ", and items may have passed unseen" if subject.kind == "passage" else ""
            interrupted.append(Inspection.of(subject, [], [f"interrupted: the rig's node died{unseen}"]))
            self.finish(interrupted[-1])
        return interrupted


def entry_of(inspection: Inspection, rig: str) -> Entry:
    subject, conclusion = inspection.subject, inspection.conclusion
    bars = next((each.bars for each in inspection.findings if each.bars and conclusion.count), None)
    bundle = bars.bundles[0] if bars and bars.bundles else None
    return Entry(
        kind=subject.kind,
        source=rig,
        status=conclusion.status,
        at_ns=subject.stamp_ns,
        location="" if subject.kind == "passage" else tidy(subject.location)[:MAX_NAME],
        direction=subject.direction,
        is_load=subject.is_load,
        item=conclusion.item,
        quantity=conclusion.count,
        shape=bars.shape if bars else None,
        size_mm=bundle.size_mm if bundle else None,
        size_uncertainty_mm=bundle.size_uncertainty_mm if bundle else None,
        reasons=conclusion.reasons,
        id=subject.id,
    )


def with_evidence(inspection: Inspection) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Every view with its marks, and a view with bars also as it was counted."""
    row, pictures = as_row(inspection), {}
    for number, (view, finding) in enumerate(zip(row["views"], inspection.findings, strict=True), 1):
        name = f"{number:02}_{finding.view.camera}"
        view["marked"] = f"{name}_marked.jpg"
        if finding.bars is None:
            pictures[view["marked"]] = jpeg(marked_picture(finding))
        else:
            view["picture"] = f"{name}.jpg"
            pictures[view["picture"]] = jpeg(finding.view.equalised.color)
            pictures[view["marked"]] = jpeg(marked_picture(finding))
    return row, pictures


def _forget(connection: Connection, subject: Subject) -> None:
    connection.execute(schema.started.delete().where(schema.started.c.id == subject.id))
