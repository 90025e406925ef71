"""Following items along a belt by their height over the empty belt. The belt runs across the picture."""

from dataclasses import dataclass, field

import numpy as np

from steel_inventory.domain.arrays import Array, Depth
from steel_inventory.domain.errors import DeviceError
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.rigs.transit import Transit, Travel

_LEARNING_FRAMES, _CALM_FRAMES, _SETTLING_FRAMES = 5, 10, 40
_STEADY_WHEN_EMPTY, _HEALING_SHARE = 0.97, 0.001  # of the picture
_MIN_RAISED_PIXELS = 2  # across the belt: a brace band on edge is no thicker
_SAME_ITEM_GAP = 0.03  # lengths are shares of the picture's width
_MIN_LENGTH = 0.02
_AT_AN_END = 0.2
_IN_POSITION = 0.12  # from the picture's middle to that of what shows of the item
_MAX_STEP = 0.12
_LOST_SEC = 0.3

Span = tuple[float, float]


class EmptyBelt:
    """The depth of the bare belt, learned at the start."""

    def __init__(self, min_height_mm: float) -> None:
        self._min_height = min_height_mm
        self._first: list[Depth] = []
        self._frames_to_settle = 0
        self._depth: Array | None = None
        self._farther: Array = np.zeros(0, np.uint8)

    @property
    def is_settling(self) -> bool:
        """Whether items moved by while it learned, so recently that one may still show as two."""
        return self._frames_to_settle > 0

    def spans_of_items(self, depth: Depth) -> list[Span] | None:
        """Where items lie along the belt. None while it is still learning."""
        if not depth.any():
            raise DeviceError("it gives no depth")
        if self._depth is None or self._depth.shape != depth.shape:
            self._learn(depth)
            return None
        belt, seen = self._depth, depth > 0
        self._settle(belt, depth)
        # If something lay there at the start, the belt itself shows once it has gone.
        # Anything farther off than the rest of the belt is a reflection.
        revealed = (depth > belt + self._min_height) & (depth < self._farthest + self._min_height / 2)
        self._farther = np.where(revealed, self._farther + 1, 0)
        np.copyto(belt, depth, where=self._farther >= _LEARNING_FRAMES)
        raised = (seen & self._steady & (depth < belt - self._min_height)).sum(axis=0) >= _MIN_RAISED_PIXELS
        # Black or mirror-like items return nothing where the belt did.
        hidden = (~seen & self._reliable).mean(axis=0) > 0.25
        return _spans(raised | hidden)

    def _learn(self, depth: Depth) -> None:
        self._first = [*(earlier for earlier in self._first if earlier.shape == depth.shape), depth]
        if len(self._first) >= _LEARNING_FRAMES:
            frames, self._first = np.array(self._first, np.float32), []
            self._reliable = (frames > 0).all(axis=0)
            # A black belt may give no depth at all in places. It lies as far off there as elsewhere.
            mean = frames.sum(axis=0) / np.maximum((frames > 0).sum(axis=0), 1)
            self._depth = np.where(mean > 0, mean, np.median(mean[mean > 0]))
            self._farthest = np.percentile(self._depth, 98, axis=1, keepdims=True)
            # At a rail's edge the readings jump between its top and the belt.
            self._steady = (np.abs(frames - mean) * (frames > 0)).max(axis=0) < self._min_height / 2
            self._farther = np.zeros(depth.shape, np.uint8)
            self._frames_to_settle = _SETTLING_FRAMES * int(self._steady.mean() < _STEADY_WHEN_EMPTY)
            self._last, self._calm = frames[-1], np.zeros(depth.shape, int)

    def _settle(self, belt: Array, depth: Depth) -> None:
        """Items that moved by at the start, as after a restart, must not leave blind spots for good."""
        calm = (np.abs(depth - self._last) < self._min_height / 2) & (depth > belt - self._min_height / 4)
        self._last, self._calm = depth.astype(np.float32), np.where(calm, self._calm + 1, 0)
        settled = (
            ~self._steady & (self._calm >= _CALM_FRAMES) & (depth < self._farthest + self._min_height / 2)
        )
        np.copyto(belt, depth, where=settled)
        self._steady |= settled
        healing = self.is_settling and settled.mean() > _HEALING_SHARE
        self._frames_to_settle = _SETTLING_FRAMES if healing else self._frames_to_settle - 1


@dataclass(eq=False)
class _Track:
    span: Span
    seen_at: float
    entry: int  # -1 left, 1 right, 0 in the middle
    sightings: int = 1
    may_have_jumped: bool = False  # it came or went during a pause, perhaps by the other end
    transit: Transit = field(default_factory=Transit)


class BeltTracker:
    """An item passes when it leaves by the other end than it came from, whatever it did in between."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._looked_at = 0.0
        self.steps: list[float] = []  # how far each item moved to the right in the last update

    def update(self, spans: list[Span], now: float, after_a_pause: bool = False) -> list[Transit]:
        """The items in view or just gone."""
        before = {track: track.span for track in self._tracks if track.seen_at == self._looked_at}
        owners: dict[Span, list[_Track]] = {span: [] for span in spans}
        for track in before if after_a_pause else self._tracks:  # one that had gone by then stays gone
            nearest = min(spans, key=lambda span: _gap(span, track.span), default=None)
            if nearest is not None and _gap(nearest, track.span) < _MAX_STEP:
                owners[nearest].append(track)
        for span, tracks in owners.items():
            if not tracks:
                self._tracks.append(_Track(span, now, _end_of(span), may_have_jumped=after_a_pause))
            # A track that has just lost its own item must not take over a neighbour's.
            tracks = [track for track in tracks if track.seen_at == max(each.seen_at for each in tracks)]
            for track in [t for t in tracks if _gap(span, t.span) <= 0] or tracks[:1]:
                track.span, track.seen_at, track.sightings = span, now, track.sightings + 1
        for track in before:
            track.may_have_jumped |= after_a_pause and track.seen_at != now
        steps = (_step(span, track.span) for track, span in before.items() if track.seen_at == now)
        self.steps, self._looked_at = [step for step in steps if step is not None], now

        for track in self._tracks:
            self._describe(track, now)
        transits = [track.transit for track in self._tracks if track.sightings > 1 or track.may_have_jumped]
        self._tracks = [track for track in self._tracks if track.transit.travel is None]
        return transits

    def _describe(self, track: _Track, now: float) -> None:
        transit, (start, end) = track.transit, track.span
        if now - track.seen_at > _LOST_SEC:
            transit.in_position, transit.travel = False, _travel(track)
            return
        others = [other.span for other in self._tracks if other is not track and other.seen_at == now]
        if track.seen_at == now and track.span in others:
            transit.doubt(RigReason.TOUCHED_ANOTHER())
        whole, middle = start > 0 and end < 1, (start + end) / 2
        # Once under the cameras, it stays good for retries until it starts to leave the picture.
        arrived = abs(middle - 0.5) < _IN_POSITION or (transit.in_position and whole)
        transit.in_position = arrived and track.seen_at == now
        left = max([(other[1] + start) / 2 for other in others if other[1] <= start], default=0.0)
        right = min([(other[0] + end) / 2 for other in others if other[0] >= end], default=1.0)
        transit.focus = (left, right) if others else ()


def _spans(occupied: Array) -> list[Span]:
    edges = np.flatnonzero(np.diff(np.r_[False, occupied, False])) / len(occupied)
    spans: list[Span] = []
    for start, end in edges.reshape(-1, 2).tolist():
        if spans and start - spans[-1][1] < _SAME_ITEM_GAP:
            start = spans.pop()[0]
        spans.append((start, end))
    return [(start, end) for start, end in spans if end - start >= _MIN_LENGTH]


def _gap(one: Span, other: Span) -> float:
    """Negative by as much as they overlap."""
    return max(one[0], other[0]) - min(one[1], other[1])


def _step(before: Span, after: Span) -> float | None:
    """By an edge that is in the picture both times."""
    return next(
        (new - old for old, new in zip(before, after, strict=True) if 0 < old < 1 and 0 < new < 1), None
    )


def _end_of(span: Span) -> int:
    left, right = span[0], 1 - span[1]
    return 0 if min(left, right) > _AT_AN_END or left == right else -1 if left < right else 1


def _travel(track: _Track) -> Travel:
    way = (track.entry, _end_of(track.span))
    if 0 in way or (track.may_have_jumped and way[0] == way[1]):
        return "unclear"
    return "backed_out" if way[0] == way[1] else "forward" if way[0] < 0 else "backward"
