"""Results to and from ROS messages."""

import math
from dataclasses import asdict
from typing import Any

from steel_inventory import msg
from steel_inventory.domain.bars import Bar, BarCount, Bundle, Region, Suspect
from steel_inventory.domain.classification import Classification
from steel_inventory.domain.frames import Frame
from steel_inventory.nodes.frame_messages import header, header_of
from steel_inventory.perception.quality.gate import Verdict
from steel_inventory.rigs.result import Inspection
from steel_inventory.rigs.view import Finding


def count_message(result: BarCount, frame: Frame) -> Any:
    return msg.BarCount(
        header=header_of(frame),
        status=result.status,
        reasons=result.reasons,
        shape=result.shape or "",
        count=result.count or msg.BarCount.NO_COUNT,
        bars=[msg.Bar(**asdict(bar)) for bar in result.bars],
        suspects=[msg.Bar(**asdict(suspect), doubtful=True) for suspect in result.suspects],
        bundles=[msg.Bundle(**_with_nan(asdict(bundle))) for bundle in result.bundles],
        model_hash=result.model_hash,
    )


def count_from(message: Any) -> BarCount:
    return BarCount(
        status=message.status,
        reasons=tuple(message.reasons),
        shape=message.shape or None,
        bars=tuple(
            Bar(bar.x, bar.y, bar.size, bar.score, bar.doubtful, bar.bundle, bar.narrow)
            for bar in message.bars
        ),
        suspects=tuple(Suspect(place.x, place.y, place.size, place.narrow) for place in message.suspects),
        model_hash=message.model_hash,
        bundles=tuple(_bundle_from(bundle) for bundle in message.bundles),
    )


def _bundle_from(message: Any) -> Bundle:
    measures = message.size_mm, message.size_uncertainty_mm, message.weight_kg, message.weight_uncertainty_kg
    known = [None if math.isnan(value) else value for value in measures]
    return Bundle(message.count, message.shape, Region(*message.box.tolist()), *known)


def classification_message(result: Classification, frame: Frame) -> Any:
    return msg.Classification(
        header=header_of(frame),
        status=result.status,
        item=result.item or "",
        items=list(result.probabilities),
        probabilities=list(result.probabilities.values()),
        reasons=result.reasons,
        used_depth=result.used_depth,
        model_hash=result.model_hash,
    )


def classification_from(message: Any) -> Classification:
    return Classification(
        status=message.status,
        item=message.item or None,
        probabilities=dict(zip(message.items, message.probabilities, strict=True)),
        reasons=tuple(message.reasons),
        used_depth=message.used_depth,
        model_hash=message.model_hash,
    )


def inspection_message(inspection: Inspection) -> Any:
    subject, conclusion = inspection.subject, inspection.conclusion
    return msg.Inspection(
        header=header(subject.stamp_ns),
        id=subject.id,
        kind=subject.kind,
        location=subject.location,
        direction=subject.direction,
        status=conclusion.status,
        item=conclusion.item or "",
        count=msg.Inspection.NO_COUNT if conclusion.count is None else conclusion.count,
        reasons=conclusion.reasons,
        findings=[_finding_message(finding) for finding in inspection.findings],
    )


def _finding_message(finding: Finding) -> Any:
    view = finding.view
    message = msg.Finding(
        header=header_of(view.frame), camera=view.camera, verdict=_verdict_message(view.verdict)
    )
    if finding.classification is not None:
        message.classification = classification_message(finding.classification, view.frame)
    if finding.bars is not None:
        message.bars = count_message(finding.bars, view.frame)
    return message


def _verdict_message(verdict: Verdict) -> Any:
    return msg.Verdict(accepted=verdict.accepted, **_with_nan(asdict(verdict)))


def _with_nan(values: dict[str, Any]) -> dict[str, Any]:
    return {name: math.nan if value is None else value for name, value in values.items()}
