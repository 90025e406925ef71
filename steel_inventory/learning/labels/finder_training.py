"""Trains the network that marks where barcodes are, on generated labels in real photos.

python -m steel_inventory.learning.labels.finder_training OUT PHOTO_DIR… --credit TEXT
"""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import cyclopts
import numpy as np
import torch
import zxingcpp
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.progress import progress
from steel_inventory.imaging.photos import find_photos, read_photo
from steel_inventory.imaging.resizing import resize
from steel_inventory.learning.labels.photographing import HARDSHIPS, as_a_phone_saves_it, paste, photographed
from steel_inventory.learning.labels.stickers import random_code, random_decoy
from steel_inventory.learning.training.export import to_onnx
from steel_inventory.perception.labels.finder import CELL_PX, NETWORK_FILE, FinderCard
from steel_inventory.perception.labels.symbologies import Family
from steel_inventory.perception.model_folder import write_model

_CROP_PX = 160
_BATCH = 24
_MODULES_PX = (1.1, 8.0)  # larger ones are found in a reduced picture
_PHOTOS_A_FOLDER = 40


def _layer(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class FinderNetwork(nn.Module):
    """For each cell, a logit for each family of barcode, and the base 2 logarithm of a module's width."""

    def __init__(self) -> None:
        super().__init__()
        self.edges = nn.Parameter(torch.randn(16, 1, 6, 6) / 6)
        self.fine = nn.Sequential(_layer(16, 16, stride=2), _layer(16, 16))
        self.middle = nn.Sequential(_layer(16, 32, stride=2), _layer(32, 32))
        self.coarse = nn.Sequential(_layer(32, 32, stride=2), _layer(32, 32), _layer(32, 32))
        self.merged = _layer(32, 16, kernel=1)
        self.head = nn.Sequential(_layer(16, 16), nn.Conv2d(16, len(Family) + 1, 1))

    def forward(self, grey: Tensor) -> Tensor:
        # Neither brightness, contrast nor polarity says whether something is a barcode.
        kernels = self.edges - self.edges.mean((2, 3), keepdim=True)
        edges = functional.conv2d(grey, kernels, stride=4, padding=1).abs()
        contrast = functional.avg_pool2d(edges.mean(1, keepdim=True), 5, 1, 2)
        fine = self.fine(edges / (contrast + 6))
        middle = self.middle(fine)
        middle = middle + functional.interpolate(self.coarse(middle), scale_factor=2.0)
        output: Tensor = self.head(fine + functional.interpolate(self.merged(middle), scale_factor=2.0))
        return output


def train(out: Path, *folders: Path, credit: str, crops: int = 10_000, steps: int = 8000) -> None:
    """Train on `crops` generated pictures, whose backgrounds are the photos in `folders`."""
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    backgrounds = [photo for folder in folders for photo in _without_barcodes(folder, random)]
    examples = [_example(backgrounds, random) for _ in progress(range(crops), "crop")]
    pictures, targets = (torch.from_numpy(np.stack(each)) for each in zip(*examples, strict=True))
    network = FinderNetwork().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=steps, pct_start=0.1)
    for _ in progress(range(steps), "step"):
        chosen = torch.from_numpy(random.choice(crops, _BATCH))
        batch = _turned_at_random([pictures[chosen, None].float(), targets[chosen]], random)
        loss = _loss(network(batch[0]), batch[1])
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    card = FinderCard(files={}, data=credit, training={"crops": crops, "steps": steps})
    write_model(out, card, {NETWORK_FILE: to_onnx(network, _CROP_PX, _CROP_PX, any_size=True, channels=1)})


def _without_barcodes(folder: Path, random: Generator) -> list[Array]:
    paths = find_photos([folder])
    chosen = random.permutation(len(paths))[:_PHOTOS_A_FOLDER]
    photos = (cv2.cvtColor(read_photo(paths[index]), cv2.COLOR_BGR2GRAY) for index in chosen)
    return [photo for photo in photos if not zxingcpp.read_barcodes(photo, return_errors=True)]


def _example(backgrounds: Sequence[Array], random: Generator) -> tuple[Array, Array]:
    background = backgrounds[int(random.integers(len(backgrounds)))]
    side = min(round(_CROP_PX * 2 ** random.uniform(-0.5, 2)), *background.shape)
    top, left = (random.integers(length - side + 1) for length in background.shape)
    crop = resize(background[top : top + side, left : left + side], _CROP_PX, _CROP_PX).copy()
    target = np.zeros((_CROP_PX, _CROP_PX, len(Family) + 1), np.float32)
    patterns = [random_decoy(random) for _ in range(random.random() < 0.35)]
    patterns += [random_code(random) for _ in range(random.choice(3, p=[0.3, 0.58, 0.12]))]
    for pattern in patterns:
        largest_px = min(_MODULES_PX[1], 650 / max(*pattern.modules.shape, 60))
        module_px = math.exp(random.uniform(math.log(_MODULES_PX[0]), math.log(largest_px)))
        hardships = [each for each in HARDSHIPS if random.random() < (0.45 if each == "tilted" else 0.22)]
        patch = photographed(pattern, module_px, hardships, random)
        on_the_code = (
            np.argwhere(patch.code[::2, ::2]) * 2 if patch.code[::2, ::2].any() else np.zeros((1, 2))
        )
        top, left = (random.integers(20, _CROP_PX - 20, 2) - random.choice(on_the_code)).astype(int)
        part, code = paste(patch, crop, left, top)
        target[part][patch.cover[max(0, -top) :, max(0, -left) :][: len(code), : code.shape[1]] > 0.5] = 0
        if pattern.family is not None:
            target[part][code] = [*np.eye(len(Family))[pattern.family], math.log2(module_px)]
    cells = cv2.resize(target, None, fx=1 / CELL_PX, fy=1 / CELL_PX, interpolation=cv2.INTER_AREA)
    return as_a_phone_saves_it(crop, random), cells.transpose(2, 0, 1)


def _turned_at_random(batch: list[Tensor], random: Generator) -> list[Tensor]:
    flipped = [axis for axis in (2, 3) if random.random() < 0.5]
    is_transposed = random.random() < 0.5
    return [(each.transpose(2, 3) if is_transposed else each).flip(flipped).contiguous() for each in batch]


def _loss(output: Tensor, target: Tensor) -> Tensor:
    families, covered = target[:, :-1], target[:, :-1].sum(1)
    finding = functional.binary_cross_entropy_with_logits(output[:, :-1], families)
    # A cell that is partly covered holds that part of the logarithm.
    sizing = (output[:, -1] * covered - target[:, -1]).abs().mean()
    return finding + 0.15 * sizing


if __name__ == "__main__":
    cyclopts.run(train)
