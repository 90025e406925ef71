"""Rigs and models as the command line and the API give them."""

from typing import Any

from steel_inventory.domain.record_json import to_json
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.services.fleet.health import RigStatus
from steel_inventory.services.fleet.releases import ModelStory
from steel_inventory.services.fleet.trial_results import Trial


def rig_row(rig: RigStatus, clock: SiteClock) -> dict[str, Any]:
    report = rig.report
    return {
        "rig": report.rig,
        "kind": report.kind,
        "health": rig.health.value,
        "last_contact": clock.shown(rig.heard_ns),
        "silent_seconds": round(rig.silent_sec),
        "waiting": report.waiting,
        "references": report.references,
        "last_record": rig.last_record.id if rig.last_record else None,
        "lacking": list(report.lacking),
        "remarks": rig.remarks,
        "models": [
            {
                "kind": model.kind.value,
                "hash": model.hash,
                "is_behind": rig.is_behind(model),
                "refused": model.refused or None,
            }
            for model in report.models
        ],
    }


def model_row(story: ModelStory, clock: SiteClock) -> dict[str, Any]:
    model = story.model
    return {
        "hash": model.hash,
        "kind": model.kind.value,
        "name": model.name,
        "state": story.state.value,
        "trial": trial_row(story.trials[-1]) if story.trials else None,
        "history": [
            {"at": clock.shown(event.at_ns), "by": event.by, "did": event.did.value, "note": event.note}
            for event in story.history
        ],
    }


def trial_row(trial: Trial) -> dict[str, Any]:
    row: dict[str, Any] = to_json(trial)
    return {
        name: row[name]
        for name in ("against", "records", "current", "candidate", "objection", "cases", "rigs_with_another")
    }
