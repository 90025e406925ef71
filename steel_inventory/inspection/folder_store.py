"""Inspections as folders of JSON and pictures."""

import json
import time
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from steel_inventory.errors import InputError
from steel_inventory.files import jpeg, sync_folder, write_whole
from steel_inventory.inspection.report import as_row, marked_picture, subject_from
from steel_inventory.inspection.result import Inspection, Subject
from steel_inventory.resizing import rescale

FORMAT = 1
RECORD_NAME = "inspection.json"
_EVIDENCE_WIDTH = 960  # of views without bars


class FolderStore:
    """FOLDER/open/ID.json marks an inspection as started, and FOLDER/DAY/ID/inspection.json as done."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / "open").mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(folder / ".lock", thread_local=False)
        try:
            self._lock.acquire(timeout=5)
        except Timeout as error:
            raise InputError(f"{folder} is in use by another rig; give each rig its own name") from error

    def begin(self, subject: Subject) -> None:
        write_whole(self._mark(subject), json.dumps(asdict(subject)).encode())

    def finish(self, inspection: Inspection) -> None:
        folder = self._place(inspection.subject)
        folder.mkdir(parents=True, exist_ok=True)
        row = {"format": FORMAT, **as_row(inspection)}
        for number, (view, finding) in enumerate(zip(row["views"], inspection.findings, strict=True), 1):
            name = f"{number:02}_{finding.view.camera}"
            view["marked"], marked = f"{name}_marked.jpg", marked_picture(finding)
            if finding.bars is None:
                marked = rescale(marked, min(1.0, _EVIDENCE_WIDTH / marked.shape[1]))
            else:
                view["picture"] = f"{name}.jpg"
                write_whole(folder / view["picture"], jpeg(finding.view.equalised.color))
            write_whole(folder / view["marked"], jpeg(marked))
        write_whole(folder / RECORD_NAME, json.dumps(row).encode())
        for parent in (folder.parent, self._folder):
            sync_folder(parent)
        self.abandon(inspection.subject)

    def abandon(self, subject: Subject) -> None:
        self._mark(subject).unlink(missing_ok=True)

    def close_interrupted(self) -> list[Inspection]:
        interrupted = []
        for mark in sorted((self._folder / "open").glob("*.json")):
            subject = subject_from(json.loads(mark.read_bytes()))
            if (self._place(subject) / RECORD_NAME).exists():
                self.abandon(subject)
            else:
                unseen = ", and items may have passed unseen" if subject.kind == "passage" else ""
                interrupted.append(Inspection.of(subject, [], [f"interrupted: the rig's node died{unseen}"]))
                self.finish(interrupted[-1])
        return interrupted

    def _mark(self, subject: Subject) -> Path:
        return self._folder / "open" / f"{subject.id}.json"

    def _place(self, subject: Subject) -> Path:
        return self._folder / time.strftime("%Y-%m-%d", time.gmtime(subject.stamp_ns / 1e9)) / subject.id
