"""Which bundles stand in front, and which are stacks behind them."""

from dataclasses import dataclass

import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.bars import Region
from steel_inventory.domain.frames import Frame
from steel_inventory.perception.bars import bundles
from steel_inventory.perception.bars.clustering import Centres

STRAY_BELOW = 3  # ends in a group that lies apart from a bundle
# A bundle's bar width over that of the main one.
_BEHIND_BELOW, _CLEARLY_BEHIND_BELOW, _CLEARLY_BESIDE_FROM = 0.75, 0.4, 0.87
_ANOTHER_KIND_FROM = 1.35
_CLEARLY_BESIDE_WITHIN_M, _BEHIND_FROM_M, _CLEARLY_BEHIND_FROM_M = 0.5, 0.7, 1.5
_OFF_CENTRE_SPREAD = 0.3  # of the picture's sides
_NEGLIGIBLE_SHARE = 0.15  # of the main bundle's face


@dataclass(frozen=True)
class Choice:
    in_count: Array  # for each bundle
    unclear: Array


def choose_front(members: list[Centres], frame: Frame) -> Choice:
    """People photograph what they want counted: it is large, whole and in the middle."""
    picture = Region.around(frame.color)
    widths = np.array([np.median(ends.widths) for ends in members])
    counts = np.array([len(ends) for ends in members])
    is_cut = np.array([bundles.cut_by_edge(ends, picture) for ends in members])
    middles = np.array([ends.xy.mean(axis=0) for ends in members]) / frame.size - 0.5
    faces = counts * widths**2
    prominence = faces * np.sqrt(widths) * np.exp(-((middles / _OFF_CENTRE_SPREAD) ** 2).sum(axis=1) / 2)
    main = int(np.argmax(prominence * np.where(is_cut, 0.5, 1) * np.where(counts < STRAY_BELOW, 0.2, 1)))

    ranges = np.array([bundles.range_of(ends, frame) for ends in members])
    behind_by = ranges - ranges[main]
    ratios, is_stray = widths / widths[main], (counts < STRAY_BELOW) & (counts[main] >= STRAY_BELOW)
    is_another_kind = (ratios > _ANOTHER_KIND_FROM) & (is_cut | is_stray)
    is_a_neighbours_edge = is_cut & ~is_cut[main] & (faces < faces[main] / 2)
    looks_in_front = (ratios >= _BEHIND_BELOW) & ~is_another_kind & ~is_a_neighbours_edge
    is_slight = faces < _NEGLIGIBLE_SHARE * faces[main]
    is_clearly_behind = (ratios < _CLEARLY_BESIDE_FROM) & (is_cut | is_stray) & ~looks_in_front
    is_clearly_behind |= (ratios < _CLEARLY_BEHIND_BELOW) & is_slight
    looks_unclear = np.where(looks_in_front, ratios < _CLEARLY_BESIDE_FROM, ~is_clearly_behind)

    is_measured = ~np.isnan(behind_by)
    measures_unclear = (np.abs(behind_by) > _CLEARLY_BESIDE_WITHIN_M) & (behind_by < _CLEARLY_BEHIND_FROM_M)
    return Choice(
        in_count=np.where(is_measured, behind_by < _BEHIND_FROM_M, looks_in_front),
        unclear=np.where(is_measured, measures_unclear, looks_unclear),
    )
