"""Inspecting recorded frames. They cannot be taken again, so the gate only advises."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import EndOfInput, InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.location_labels import LocationLabels
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.status import Status
from steel_inventory.domain.view import View
from steel_inventory.imaging.resizing import reduced
from steel_inventory.perception.quality.gate import GateLimits, judge
from steel_inventory.rigs.inspector import Inspector
from steel_inventory.rigs.label_sightings import Sighting, sightings_in
from steel_inventory.rigs.load_labels import concluded_with_tags
from steel_inventory.rigs.ports import Camera

_OVERTAKEN_BY = 3  # later inspections that are complete, after which an earlier one's views will not come


def replay(
    camera: Camera, limits: GateLimits, inspector: Inspector, records: Sequence[Inspection] = ()
) -> Iterator[Inspection]:
    """One inspection a frame or, given the `records` of the rig that took the frames, one a record."""
    recorded = _Recorded(records, inspector)
    while True:
        try:
            frame = camera.grab(not_before=0.0)
            if records:
                recorded.add(frame)
            else:
                view = replace(View.of("camera", frame, judge(frame.color, limits)), area=CountingArea())
                alone = Inspection(Kind.FRAME, frame.name, frame.stamp_ns)
                examined = replace(alone, views=(inspector.examine(view, alone),))
                yield concluded_with_tags(examined, [sightings_in(view)], LocationLabels())
        except EndOfInput:
            break
        except InputError as error:
            unreadable = RigReason.UNREADABLE(error=str(error))
            yield Inspection(Kind.FRAME, status=Status.ERROR, reasons=(unreadable,))
        yield from recorded.complete()
    yield from recorded.complete(at_end=True)


class _Recorded:
    """A rig's inspections, made again from their pictures. The answers of its models are not used."""

    def __init__(self, records: Sequence[Inspection], inspector: Inspector) -> None:
        self._waiting, self._inspector = list(records), inspector
        self._recorded = {_key(view): (record, view) for record in records for view in _accepted(record)}
        self._examined: dict[tuple[str, int], View] = {}
        self._sightings: dict[tuple[str, int], tuple[Sighting, ...]] = {}

    def add(self, frame: Frame) -> None:
        key = (frame.name.rpartition("/")[2], frame.stamp_ns)
        record, recorded = self._recorded.get(key, (None, None))
        if record and recorded and recorded.has_depth == (frame.depth is not None):
            # The rig has already accepted and equalised it. Only its record knows its pose.
            as_taken = replace(recorded.frame_of(frame.color, frame.depth), intrinsics=frame.intrinsics)
            unexamined = replace(recorded.showing(as_taken), classification=None, bars=None)
            view = self._inspector.examine(unexamined, replace(record, views=()))
            self._sightings[key] = sightings_in(view)
            self._examined[key] = view if view.bars else view.showing(reduced(as_taken))

    def complete(self, at_end: bool = False) -> Iterator[Inspection]:
        while self._waiting:
            record, *later = self._waiting[: 10 * _OVERTAKEN_BY]
            complete_later = sum(bool(_accepted(each)) and not self._missing(each) for each in later)
            if self._missing(record) and not at_end and complete_later < _OVERTAKEN_BY:
                return
            yield self._made_again(self._waiting.pop(0))

    def _made_again(self, record: Inspection) -> Inspection:
        missing = self._missing(record)
        views = (self._examined.pop(key) for key in map(_key, _accepted(record)) if key in self._examined)
        again = replace(record, views=tuple(views), top_view=None)
        sightings = [self._sightings.pop(_key(view)) for view in again.views]
        if missing:
            return again.not_seen(*record.circumstances, RigReason.VIEWS_MISSING_FROM_BAG(views=missing))
        if record.status is Status.MANUAL_CHECK:
            return again
        # Where the rig stood is kept from its record, since a bag lacks the site's list of labels.
        examined = self._inspector.examine_together(again)
        return concluded_with_tags(examined, sightings, LocationLabels(), doubts=record.circumstances)

    def _missing(self, record: Inspection) -> int:
        return sum(_key(view) not in self._examined for view in _accepted(record))


def _accepted(record: Inspection) -> list[View]:
    return [view for view in record.views if view.is_accepted]


def _key(view: View) -> tuple[str, int]:
    return view.camera, view.stamp_ns
