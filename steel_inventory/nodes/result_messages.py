"""Results to and from ROS messages."""

import math
from dataclasses import asdict
from typing import Any

from steel_inventory import msg
from steel_inventory.classifying.result import Classification
from steel_inventory.counting.result import Bar, BarCount, Suspect
from steel_inventory.frames import Frame
from steel_inventory.inspection.result import Inspection
from steel_inventory.inspection.view import Finding
from steel_inventory.nodes.frame_messages import header, header_of
from steel_inventory.quality.gate import Verdict


def count_message(result: BarCount, frame: Frame) -> Any:
    return msg.BarCount(
        header=header_of(frame),
        status=result.status,
        reasons=result.reasons,
        shape=result.shape or "",
        count=result.count or msg.BarCount.NO_COUNT,
        bars=[msg.Bar(**asdict(bar)) for bar in result.bars],
        suspects=[msg.Bar(**asdict(suspect), doubtful=True) for suspect in result.suspects],
        model_hash=result.model_hash,
    )


def count_from(message: Any) -> BarCount:
    return BarCount(
        status=message.status,
        reasons=tuple(message.reasons),
        shape=message.shape or None,
        bars=tuple(Bar(bar.x, bar.y, bar.size, bar.score, bar.doubtful) for bar in message.bars),
        suspects=tuple(Suspect(place.x, place.y, place.size) for place in message.suspects),
        model_hash=message.model_hash,
    )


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
    values = {name: math.nan if value is None else value for name, value in asdict(verdict).items()}
    return msg.Verdict(accepted=verdict.accepted, **values)
