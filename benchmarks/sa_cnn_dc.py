"""SA-CNN-DC (Hernández-Ruiz, Martínez-Nieto and Buldain-Pérez, Electronics 10(4):402, 2021), as a baseline.

Where the paper is silent, the baseline is helped: it gets the right density and the pile's middle.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.bars import SHAPES
from steel_inventory.imaging.resizing import rescale, resize
from steel_inventory.learning.training.counter_sources import Source

PATCH, STRIDE = 64, 4
CLASSES = ("angle", "rectangular", "round", "square")
_CROP_SIDES = {"high": 224, "medium": 352, "low": 544}  # by density, in a photo of at least 1700 px
_FIVE_CROPS = np.array([[0, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]]) / 4


@dataclass(frozen=True)
class Clustering:
    """Distances are in pixels of the rescaled photo, where a bar is 64 wide."""

    threshold: float
    distance: float
    min_neighbours: int


class SaCnnDc(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sizes = ((1, 5), (64, 3), (64, 3))
        self.convolutions = nn.ModuleList(nn.Conv2d(inputs, 64, kernel, 2) for inputs, kernel in sizes)
        self.shape, self.scale, self.centred = (
            nn.Sequential(nn.Linear(2304, hidden), nn.LeakyReLU(), nn.Linear(hidden, outputs))
            for hidden, outputs in ((12, 4), (4, 1), (16, 1))
        )

    def features(self, patches: Array) -> Tensor:
        maps = _as_input(patches)
        for convolution in self.convolutions:
            maps = convolution(maps).relu()
        return maps.flatten(1)

    @torch.no_grad()
    def rescaled(self, photo: Color, pile_middle: Array, true_bar_px: float) -> tuple[Array, float] | None:
        """The grey photo with bars of 64 px and its zoom, or None for a shape that it does not count."""
        long_side = max(photo.shape[:2])
        zoom = float(np.clip(long_side, 1700, 3500)) / long_side
        grey = rescale(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), zoom)
        side = min(_CROP_SIDES.values(), key=lambda side: abs(np.log(side / 4 / (true_bar_px * zoom))))
        middles = (pile_middle * zoom + _FIVE_CROPS * side).tolist()
        crops = [resize(cv2.getRectSubPix(grey, (side, side), middle), PATCH, PATCH) for middle in middles]
        features = self.features(np.stack(crops))
        confidence, votes = self.shape(features).softmax(dim=1).max(dim=1)
        shape = int(votes.mode().values)
        if CLASSES[shape] not in ("round", "square"):
            return None
        share = float(self.scale(features[(confidence * (votes == shape)).argmax()]).clamp(min=0.08))
        return rescale(grey, PATCH / (share * side)), zoom * PATCH / (share * side)

    @torch.no_grad()
    def slide(self, grey: Array) -> Array:
        """The paper's way: the whole network on every window."""
        windows = np.lib.stride_tricks.sliding_window_view(grey, (PATCH, PATCH))[::STRIDE, ::STRIDE]
        return np.stack([self.centred(self.features(row))[:, 0].sigmoid().numpy() for row in windows])

    @torch.no_grad()
    def slide_shared(self, grey: Array) -> Array:
        """The same numbers with overlapping windows' work shared, so that all photos can be scored."""
        first, second, third = self.convolutions
        maps = second(first(_as_input(grey[None])).relu()).relu()
        maps = functional.conv2d(maps, third.weight, third.bias).relu()
        dense = self.centred[0]
        maps = functional.conv2d(maps, dense.weight.reshape(-1, 64, 6, 6), dense.bias, dilation=2)
        rows, columns = ((side - PATCH) // STRIDE + 1 for side in grey.shape)
        return self.centred[1:](maps[0].permute(1, 2, 0))[:rows, :columns, 0].sigmoid().numpy()


def centres(probabilities: Array, settings: Clustering) -> Array:
    candidates = np.argwhere(probabilities > settings.threshold)[:, ::-1] * STRIDE + PATCH / 2
    neighbours = cKDTree(candidates).query_ball_point(candidates, 1.5 * STRIDE, return_length=True) - 1
    candidates = candidates[neighbours >= settings.min_neighbours]
    if not len(candidates):
        return candidates
    tree = cKDTree(candidates)
    _, groups = connected_components(tree.sparse_distance_matrix(tree, settings.distance), directed=False)
    return np.stack([np.bincount(groups, axis) / np.bincount(groups) for axis in candidates.T], axis=1)


def train(photos: list[Source], drawings: list[Source], steps: int) -> SaCnnDc:
    """The convolutions learn the shape. The other two heads then learn on them, frozen."""
    torch.manual_seed(0)
    rng, network = np.random.default_rng(0), SaCnnDc()
    drawn = [[s for s in drawings if SHAPES[int(s.bars[0, 3])] == shape] for shape in CLASSES]

    def any_of(shape: str) -> Source:
        sources = photos if shape == "round" and rng.random() < 0.75 else drawn[CLASSES.index(shape)]
        return sources[rng.integers(len(sources))]

    def shape_loss() -> Tensor:
        shapes = rng.integers(4, size=48)
        shares = np.exp(rng.uniform(np.log(0.13), 0, len(shapes)))
        patches = [_patch(rng, any_of(CLASSES[s]), r, 0.6)[0] for s, r in zip(shapes, shares, strict=True)]
        return functional.cross_entropy(
            network.shape(network.features(np.stack(patches))), torch.tensor(shapes)
        )

    _fit("shape", [*network.convolutions.parameters(), *network.shape.parameters()], shape_loss, steps)

    def frozen(patches: list[Array]) -> Tensor:
        with torch.no_grad():
            return torch.cat([network.features(part) for part in np.array_split(np.stack(patches), 200)])

    shares = np.exp(rng.uniform(np.log(0.14), np.log(0.45), 8 * steps)).astype(np.float32)
    crops, wanted = frozen([_patch(rng, any_of("round"), r, 0.6)[0] for r in shares]), torch.tensor(shares)

    def scale_loss() -> Tensor:
        chosen = rng.integers(len(crops), size=128)
        return (network.scale(crops[chosen])[:, 0] / wanted[chosen] - 1).abs().mean()

    _fit("scale", list(network.scale.parameters()), scale_loss, 2 * steps, rate=2e-4)

    spreads = rng.choice([0.05, 0.35, 3.0], 30 * steps, p=[0.35, 0.4, 0.25])
    cut = [_patch(rng, any_of("round"), rng.lognormal(0, 0.1), spread) for spread in spreads]
    windows = frozen([patch for patch, _ in cut])
    is_centred = torch.tensor([float(distance <= 0.1) for _, distance in cut])

    def centred_loss() -> Tensor:
        chosen = rng.integers(len(windows), size=256)
        logits = network.centred(windows[chosen])[:, 0]
        return functional.binary_cross_entropy_with_logits(logits, is_centred[chosen])

    _fit("candidates", list(network.centred.parameters()), centred_loss, 5 * steps)
    return network


def _as_input(patches: Array) -> Tensor:
    return torch.tensor(patches[:, None], dtype=torch.float32) / 64 - 1.5


def _patch(rng: np.random.Generator, source: Source, share: float, spread: float) -> tuple[Array, float]:
    """A patch that a bar fills by `share`, and how many bar sizes its middle is from the nearest centre."""
    size = float(np.median(source.bars[:, 2]))
    middle = source.bars[rng.integers(len(source.bars)), :2] + rng.normal(0, spread * size, 2)
    zoom = share * PATCH / size
    factor, level = next((level for level in source.levels[::-1] if level[0] >= zoom), source.levels[0])
    side = max(2, round(PATCH / zoom * factor))
    patch = resize(cv2.getRectSubPix(level, (side, side), (middle * factor - 0.5).tolist()), PATCH, PATCH)
    patch = cv2.convertScaleAbs(cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY), alpha=rng.lognormal(0, 0.2))
    distance = float(np.linalg.norm(source.bars[:, :2] - middle, axis=1).min()) / size
    return np.rot90(patch, int(rng.integers(4))), distance


def _fit(
    name: str, parameters: list[nn.Parameter], loss: Callable[[], Tensor], steps: int, rate: float = 1e-3
) -> None:
    optimiser = torch.optim.AdamW(parameters, rate)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps)
    for _ in trange(steps, desc=name, mininterval=2, disable=None):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()
