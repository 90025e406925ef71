"""Finds the places where a specimen fits the load, at any angle. Nothing here is learned."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.imaging.masks import bounds, grown
from steel_inventory.perception.pieces.specimens import Specimen, bulk_m

_COARSE_PIXELS_A_PIECE, _MAX_COARSE_PIXELS = 9, 25_000
_PROBES, _RIM_PROBES = 110, 40
_MAX_CANDIDATES = 500
_MAX_MISFIT = 0.07  # the share of a specimen that may differ from the load
_MAX_OVERLAP = 0.15
_MOVES = np.array(
    [(0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)], np.float32
)


@dataclass(frozen=True, eq=False)
class Match:
    cells: Array  # flat indexes into the load's grid
    misfit: float
    volume_m3: float


class _Template:
    def __init__(self, specimen: Specimen, cell_m: float) -> None:
        zoom = specimen.cell_m / cell_m
        self.heights_m = cv2.resize(
            specimen.heights_m, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST
        )
        mask = self.heights_m > 0
        self.middle = np.argwhere(mask).mean(axis=0)[::-1]
        self.radius = float(np.linalg.norm(np.argwhere(mask)[:, ::-1] - self.middle, axis=1).max()) + 1
        self.volume_m3, self.height_m = specimen.volume_m3, specimen.height_m
        self.probes, self.probe_heights_m = self._sample(mask, _PROBES)
        self.rim, _ = self._sample(grown(mask, 2) & ~grown(mask, 1), _RIM_PROBES)

    def _sample(self, mask: Array, count: int) -> tuple[Array, Array]:
        cells = np.random.default_rng(0).permutation(np.argwhere(mask))[:count]
        return (cells[:, ::-1] - self.middle).astype(np.float32), self.heights_m[tuple(cells.T)]

    def drawn(
        self, picture: Array, column: float, row: float, angle: float, size: tuple[int, int], zoom: float = 1
    ) -> Array:
        """A picture of the specimen, turned about its middle, which is put at this column and row."""
        turn = zoom * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        return cv2.warpAffine(picture, np.column_stack([turn, (column, row) - turn @ self.middle]), size)


def match(heights_m: Array, cell_m: float, specimens: Sequence[Specimen]) -> list[Match]:
    """The best fits that do not overlap."""
    expected = heights_m.sum() * cell_m**2 / np.mean([each.volume_m3 for each in specimens])
    window = bounds(heights_m > 0, margin=4)
    load_m = np.ascontiguousarray(heights_m[window])
    zoom = min(
        1.0, _COARSE_PIXELS_A_PIECE * cell_m / bulk_m(specimens), (_MAX_COARSE_PIXELS / load_m.size) ** 0.5
    )
    candidates = []
    for specimen in specimens:
        template = _Template(specimen, cell_m)
        poses = _coarse_poses(load_m, template, zoom, min(_MAX_CANDIDATES, int(3 * expected) + 8))
        if len(poses):
            poses = _refined(load_m, template, poses, 1 / zoom)
            scores, misfits = _judged(load_m, template, poses)
            candidates += [
                (*each, template)
                for each in zip(scores, misfits, poses, strict=True)
                if each[1] < _MAX_MISFIT
            ]

    taken, matches = np.zeros(heights_m.size, bool), []
    for _, misfit, pose, template in sorted(candidates, key=lambda candidate: candidate[0]):
        cells = _cells(template, pose + np.array([window[1].start, window[0].start, 0]), heights_m.shape)
        if taken[cells].mean() < _MAX_OVERLAP:
            taken[cells] = True
            matches.append(Match(cells, float(misfit), template.volume_m3))
    return matches


def _coarse_poses(load_m: Array, template: _Template, zoom: float, wanted: int) -> Array:
    """Column, row and angle of the least squared differences, on a blurred and smaller copy."""
    reach = int(template.radius * zoom) + 2
    blur = 0.5 / zoom
    small = cv2.warpAffine(cv2.GaussianBlur(load_m, (0, 0), blur), np.eye(2, 3) * zoom, _zoomed(load_m, zoom))
    small = np.pad(small, reach)
    margin = int(3 * blur)
    blurred = cv2.GaussianBlur(np.pad(template.heights_m, margin), (0, 0), blur)[
        margin:-margin, margin:-margin
    ]
    inside = (template.heights_m > 0).astype(np.float32)
    shape = tuple(cv2.getOptimalDFTSize(side) for side in small.shape)

    def spectrum(picture: Array) -> Array:
        whole = np.zeros(shape, np.float32)
        whole[: picture.shape[0], : picture.shape[1]] = picture
        return cv2.dft(whole, nonzeroRows=picture.shape[0])

    heights, squares = spectrum(small), spectrum(small * small)
    angles = np.linspace(0, 2 * np.pi, int(np.clip(3.2 * template.radius * zoom, 20, 48)), endpoint=False)
    errors = []
    for angle in angles:
        wanted_m, weights = (
            template.drawn(each, reach, reach, angle, (2 * reach + 1,) * 2, zoom)
            for each in (blurred, inside)
        )
        product: Array = cv2.mulSpectrums(squares, spectrum(weights), 0, conjB=True)
        product -= 2 * cv2.mulSpectrums(heights, spectrum(weights * wanted_m), 0, conjB=True)
        error = cv2.idft(product, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)
        errors.append(
            error[: -2 * reach or None, : -2 * reach or None] / (weights * wanted_m**2).sum().clip(1e-9) + 1
        )
    stacked = np.array(errors)
    least = np.array([cv2.erode(each, np.ones((3, 3), np.uint8)) for each in stacked])
    least = np.minimum(least, np.minimum(np.roll(least, 1, axis=0), np.roll(least, -1, axis=0)))
    turns, rows, columns = np.nonzero((stacked == least) & (stacked < 0.2))
    # A round piece fits at every angle, and must not crowd out the other places.
    order = np.argsort(stacked[turns, rows, columns])
    places = (rows[order] // 3) * shape[1] + columns[order] // 3
    by_place = np.argsort(places, kind="stable")
    repeat = np.empty(len(order), int)
    repeat[by_place] = np.arange(len(order)) - np.searchsorted(places[by_place], places[by_place])
    best = order[repeat < 2][:wanted]
    return np.column_stack([columns[best] / zoom, rows[best] / zoom, angles[turns[best]]]).astype(np.float32)


def _zoomed(picture: Array, zoom: float) -> tuple[int, int]:
    return int(picture.shape[1] * zoom) + 1, int(picture.shape[0] * zoom) + 1


def _under(picture: Array, points: Array, poses: Array) -> Array:
    """The picture's value under each point, a row for each pose."""
    cosine, sine = np.cos(poses[:, 2:]), np.sin(poses[:, 2:])
    columns = poses[:, :1] + cosine * points[:, 0] - sine * points[:, 1]
    rows = poses[:, 1:2] + sine * points[:, 0] + cosine * points[:, 1]
    return cv2.remap(picture, columns, rows, cv2.INTER_LINEAR)


def _difference(load_m: Array, template: _Template, poses: Array) -> Array:
    """From 0 up. A fit that straddles two level pieces has no drop around it, and so counts as worse."""
    differences = (
        np.abs(_under(load_m, template.probes, poses) - template.probe_heights_m) / template.height_m
    )
    around = _under(load_m, template.rim, poses) / template.height_m
    return np.asarray(np.minimum(differences, 0.4).mean(axis=1) + 0.05 * np.minimum(around, 1).mean(axis=1))


def _refined(load_m: Array, template: _Template, poses: Array, first_step: float) -> Array:
    for step in first_step * np.array([0.6, 0.6, 0.5, 0.4, 0.3, 0.3, 0.2, 0.15, 0.1], np.float32):
        tries = poses[:, None] + _MOVES * step * np.array([1, 1, 1.4 / template.radius], np.float32)
        differences = _difference(load_m, template, tries.reshape(-1, 3)).reshape(len(poses), -1)
        # Each axis takes its own best move.
        gains = differences[:, :1] - differences[:, 1:]
        is_taken = (gains > 0) & (gains >= gains[:, [1, 0, 3, 2, 5, 4]])
        poses = poses + ((tries[:, 1:] - poses[:, None]) * is_taken[:, :, None]).sum(axis=1)
    return poses


def _judged(load_m: Array, template: _Template, poses: Array) -> tuple[Array, Array]:
    """Each pose's rank, least first, and its share of probes that no neighbouring cell accounts for."""
    neighbours = np.ones((3, 3), np.uint8)
    lowest_m, highest_m = (
        _under(each(load_m, neighbours), template.probes, poses) for each in (cv2.erode, cv2.dilate)
    )
    tolerance_m = 0.003 + 0.03 * template.height_m
    is_off = (template.probe_heights_m < lowest_m - tolerance_m) | (
        template.probe_heights_m > highest_m + tolerance_m
    )
    misfits = is_off.mean(axis=1)
    return _difference(load_m, template, poses) + misfits, misfits


def _cells(template: _Template, pose: Array, shape: tuple[int, ...]) -> Array:
    reach, (left, top) = int(template.radius) + 2, pose[:2].astype(int)
    inside = (template.heights_m > 0).astype(np.float32)
    drawn = template.drawn(
        inside, reach + pose[0] - left, reach + pose[1] - top, pose[2], (2 * reach + 1,) * 2
    )
    rows, columns = np.nonzero(drawn > 0.5)
    return np.asarray(
        (rows + top - reach).clip(0, shape[0] - 1) * shape[1] + (columns + left - reach).clip(0, shape[1] - 1)
    )


def distinct(specimens: Sequence[Specimen], at_most: int) -> list[Specimen]:
    """One for each way of lying."""
    kept: list[Specimen] = []
    for specimen in specimens:
        if len(kept) < at_most and not any(_lie_alike(specimen, other) for other in kept):
            kept.append(specimen)
    return kept


def recurring(specimens: Sequence[Specimen], at_most: int) -> list[Specimen]:
    """One for each way of lying that two of them share. A piece that leans on others has no twin."""
    kept: list[Specimen] = []
    for specimen in specimens:
        if len(kept) < at_most and not any(_lie_alike(specimen, other, _MAX_MISFIT) for other in kept):
            twins = (other for other in specimens if other is not specimen)
            if any(_lie_alike(other, specimen, _MAX_MISFIT / 2) for other in twins):
                kept.append(specimen)
    return kept


def _lie_alike(one: Specimen, other: Specimen, misfit: float = _MAX_MISFIT / 4) -> bool:
    if (
        np.abs(one.box_m - other.box_m).max() > 3 * one.cell_m
        or abs(one.volume_m3 / other.volume_m3 - 1) > 0.12
    ):
        return False
    return any(found.misfit < misfit for found in match(one.heights_m, one.cell_m, [other]))
