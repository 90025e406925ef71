"""Generated loads with their answers, at the network's scale."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.grid import CELL_M, Grid
from steel_inventory.imaging.separation import THINNEST_M, load_in
from steel_inventory.perception.pieces.network import PIXELS_A_PIECE, STRIDE, resampled
from steel_inventory.perception.pieces.specimens import Specimen, bulk_m, description
from steel_inventory.simulation.loads import arranging
from steel_inventory.simulation.loads.camera import simulated_sweep
from steel_inventory.simulation.loads.dropping import resting_poses
from steel_inventory.simulation.loads.piece import Piece, make_piece
from steel_inventory.simulation.loads.raster import from_above
from steel_inventory.simulation.loads.scene import LoadKind, crate_for, make_scene
from steel_inventory.simulation.loads.solids import transformed

CROP = 80
_FUSED_SHARE = 0.12  # the rest are drawn straight from above, which is several times faster
_SEEN_SHARE = 0.35  # of its outline, for a piece to have its centre marked
_GRID = Grid(300, 340)


@dataclass(frozen=True, eq=False)
class Example:
    heights: Array
    answers: Array  # planes: centres, offset right, offset down, density, where offsets count
    descriptions: Array  # of several references, one a row
    is_heap: bool


def examples_of(seed: int) -> list[Example]:
    """One made-up piece, in a layer and in a heap."""
    random = np.random.default_rng([seed, 4])
    piece = make_piece(seed)
    resting = resting_poses(piece, 24, random)
    specimens = [
        _specimen(piece, arranging.turned(pose, random.uniform(0, 7)), random) for pose in resting[:10]
    ]
    examples = []
    for kind in ("layer", "heap"):
        try:
            heights_m, grid, poses = _load(seed, kind, piece, resting, random)
        except arranging.DoesNotFit:
            continue
        if heights_m.any():
            examples.append(_example(heights_m, grid, piece, poses, specimens, kind == "heap", random))
    return examples


def _load(
    seed: int, kind: LoadKind, piece: Piece, resting: Array, random: Generator
) -> tuple[Array, Grid, Array]:
    count = int(
        random.integers(8, 25) if kind == "layer" else np.exp(random.uniform(np.log(25), np.log(170)))
    )
    if random.random() < _FUSED_SHARE:
        scene = make_scene(seed, kind, piece, count)
        load = load_in(simulated_sweep(scene, seed, pose_error_m=random.uniform(0.0005, 0.003)))
        return load.heights_m, load.surface.grid, scene.poses
    if kind == "heap":
        poses = arranging.heap(piece, count, crate_for(piece, count, random), random)
    else:
        poses = arranging.touching(piece, resting[-count:], (1.18, 0.98), random)
        if random.random() < 0.35:
            poses = arranging.pushed_together(piece, poses, (1.18, 0.98), random)
    return _as_if_fused(_triangles(piece, poses), _GRID, random), _GRID, poses


def _triangles(piece: Piece, poses: Array) -> Array:
    return np.concatenate([transformed(piece.triangles, pose) for pose in poses])


def _as_if_fused(triangles: Array, grid: Grid, random: Generator) -> Array:
    """Fusion widens things a little, closes narrow gaps, frays edges and adds noise."""
    fine, _ = from_above(triangles, grid.cell_m / 2, 2 * grid.columns, 2 * grid.rows)
    bridged = cv2.morphologyEx(fine, cv2.MORPH_CLOSE, np.ones((random.choice((3, 3, 5)),) * 2, np.uint8))
    fine = fine + np.float32(random.uniform(0.2, 1)) * (bridged - fine)
    quarters = np.sort([fine[down::2, right::2] for down in (0, 1) for right in (0, 1)], axis=0)
    heights_m = np.where(random.random(grid.shape) < random.uniform(0.4, 1), quarters[3], quarters[2])
    heights_m += random.uniform(0.0003, 0.0015) * random.standard_normal(grid.shape, np.float32)
    return np.where(heights_m > THINNEST_M, heights_m, np.float32(0))


def _specimen(piece: Piece, pose: Array, random: Generator) -> Specimen:
    side = int(2 * piece.radius_m / CELL_M) + 6
    heights_m = _as_if_fused(transformed(piece.triangles, pose), Grid(side, side), random)
    return Specimen.cut_from(heights_m, heights_m > 0, CELL_M)


def _points_on(piece: Piece, random: Generator, count: int = 400) -> Array:
    a, b, c = piece.triangles.transpose(1, 0, 2)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    chosen = piece.triangles[random.choice(len(areas), count, p=areas / areas.sum())]
    return np.asarray((chosen * random.dirichlet((1, 1, 1), count)[:, :, None]).sum(axis=1))


def _example(
    heights_m: Array,
    grid: Grid,
    piece: Piece,
    poses: Array,
    specimens: list[Specimen],
    is_heap: bool,
    random: Generator,
) -> Example:
    unit_m = bulk_m(specimens[:5]) * np.exp(random.normal(0, 0.04))
    cell_m = unit_m / PIXELS_A_PIECE * STRIDE
    zoom = grid.cell_m / cell_m
    coarse = Grid(int(grid.rows * zoom) + 1, int(grid.columns * zoom) + 1, cell_m)
    shape = np.rint(np.array(coarse.shape) * cell_m / grid.cell_m).astype(int)
    shift = np.array([[1, 0, (shape[1] - grid.columns) / 2], [0, 1, (shape[0] - grid.rows) / 2]]).round()
    widened = cv2.warpAffine(heights_m, shift, tuple(shape[::-1].tolist()), flags=cv2.INTER_NEAREST)
    heights = resampled(widened, STRIDE * coarse.columns, STRIDE * coarse.rows) / unit_m
    answers = _answers(piece, poses, coarse, random)

    # Cut to the load, with room for a crop.
    left, top, width, height = cv2.boundingRect((answers[3] > 0).astype(np.uint8))
    side, spare = CROP // STRIDE, CROP // STRIDE
    heights, answers = (
        np.pad(heights, STRIDE * spare),
        np.pad(answers, ((0, 0), (spare, spare), (spare, spare))),
    )
    room = [max(6, (side + 6 - extent) // 2) for extent in (height, width)]
    rows = slice(top + spare - room[0], top + spare + height + room[0])
    columns = slice(left + spare - room[1], left + spare + width + room[1])
    heights = heights[
        STRIDE * rows.start : STRIDE * rows.stop, STRIDE * columns.start : STRIDE * columns.stop
    ]
    references = [random.choice(len(specimens), size, replace=False) for size in (5, 5, 5, 3)]
    descriptions = np.array(
        [description([specimens[index] for index in each], unit_m) for each in references]
    )
    return Example(
        heights.astype(np.float16), answers[:, rows, columns].astype(np.float16), descriptions, is_heap
    )


def _answers(piece: Piece, poses: Array, grid: Grid, random: Generator) -> Array:
    points = _points_on(piece, random)
    placed = np.array([transformed(points, pose) for pose in poses])
    columns, rows = grid.to_pixels(placed[:, :, 0], placed[:, :, 1])
    cells = np.rint(rows).clip(0, grid.rows - 1) * grid.columns + np.rint(columns).clip(0, grid.columns - 1)
    cells = cells.astype(np.intp)
    density = np.bincount(cells.ravel(), minlength=grid.rows * grid.columns).reshape(grid.shape) / len(points)

    shown = from_above(_triangles(piece, poses), grid.cell_m, grid.columns, grid.rows)[1]
    owners = np.where(shown >= 0, shown // len(piece.triangles), -1)
    on_top = owners.ravel()[cells]
    is_covered = (on_top >= 0) & (on_top != np.arange(len(poses))[:, None])
    is_own = on_top == np.arange(len(poses))[:, None]
    is_seen = is_own.sum(axis=1) > _SEEN_SHARE * (is_own | is_covered).sum(axis=1)

    middle = np.array(
        [transformed(piece.corners.mean(axis=0) / 2 + points.mean(axis=0) / 2, pose) for pose in poses]
    )
    centre_columns, centre_rows = grid.to_pixels(middle[:, 0], middle[:, 1])
    down, right = np.indices(grid.shape)
    centres = np.zeros(grid.shape)
    for column, row in zip(centre_columns[is_seen], centre_rows[is_seen], strict=True):
        near = slice(max(0, int(row) - 3), int(row) + 5), slice(max(0, int(column) - 3), int(column) + 5)
        centres[near] = np.maximum(
            centres[near], np.exp(-((right[near] - column) ** 2 + (down[near] - row) ** 2) / 2)
        )
    counts = (owners >= 0) & is_seen[owners]
    unit = PIXELS_A_PIECE / STRIDE
    offsets = (centre_columns[owners] - right) / unit * counts, (centre_rows[owners] - down) / unit * counts
    return np.array([centres, *offsets, density, counts])
