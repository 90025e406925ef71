"""Training the form network: two loads of one piece get the same description, and other pieces another."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from steel_inventory.learning.training.export import to_onnx, with_half_size_weights
from steel_inventory.learning.training.fitting import DEVICE, Fit, fit, to_device
from steel_inventory.learning.training.form_examples import MEASURES, Example
from steel_inventory.perception.items.form import FORM_FEATURES, WINDOW_CELL_M, WINDOW_PX
from steel_inventory.simulation.loads.shapes import TRAINING_FAMILIES

_LAYERS = ((24, 2), (40, 2), (40, 1), (72, 2), (72, 1), (112, 2), (112, 1))  # width and stride
_HIDDEN = 256
_PIECES_A_BATCH = 32
_TEMPERATURE = 0.08
_ZOOMS = (0.6, 1.6)  # each zoom makes another item of a piece


class FormNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        inputs = 6
        for width, stride in _LAYERS:
            layers += [
                nn.Conv2d(inputs, width, 3, stride, 1, bias=False),
                nn.BatchNorm2d(width),
                nn.ReLU(True),
            ]
            inputs = width
        self.trunk = nn.Sequential(*layers)
        self.neck = nn.Sequential(nn.Linear(2 * inputs, _HIDDEN), nn.BatchNorm1d(_HIDDEN), nn.ReLU())
        self.head = nn.Linear(_HIDDEN, FORM_FEATURES + MEASURES + len(TRAINING_FAMILIES))

    def forward(self, image: Tensor) -> Tensor:
        return self.with_families(image)[:, : FORM_FEATURES + MEASURES]

    def with_families(self, image: Tensor) -> Tensor:
        """Naming the family is only an aid to learning."""
        features = self.trunk(_with_slopes(image)).float()
        load = functional.avg_pool2d(image[:, :1], image.shape[2] // features.shape[2])
        mean = (features * load).sum(dim=(2, 3)) / load.sum(dim=(2, 3)).clamp(min=0.01)
        output: Tensor = self.head(self.neck(torch.cat([mean, features.amax(dim=(2, 3))], dim=1)))
        return output


def _with_slopes(image: Tensor) -> Tensor:
    """Slopes and steps look the same at any height in a heap."""
    load, heights_m, shading = (
        image[:, plane : plane + 1].clone(memory_format=torch.contiguous_format) for plane in range(3)
    )
    padded = torch.cat([heights_m[..., :1], heights_m, heights_m[..., -1:]], dim=3)
    across = padded[..., 2:] - padded[..., :-2]
    padded = torch.cat([heights_m[:, :, :1], heights_m, heights_m[:, :, -1:]], dim=2)
    down = padded[:, :, 2:] - padded[:, :, :-2]
    around = functional.interpolate(functional.avg_pool2d(heights_m, 8), scale_factor=8.0, mode="bilinear")
    planes = [
        across / (3 * WINDOW_CELL_M),
        down / (3 * WINDOW_CELL_M),
        (heights_m - around) / 0.02,
        3 * shading,
    ]
    stacked = torch.cat([load, torch.sqrt(heights_m / 0.1), *map(torch.tanh, planes)], dim=1)
    return stacked.contiguous(memory_format=torch.channels_last)


def train_form(examples: Sequence[Example], checkpoints: Path, steps: int) -> bytes:
    """The ONNX file."""
    usable = [example for example in examples if len(example.reliefs) > 1]
    torch.manual_seed(0)
    network = FormNetwork()

    def batch_loss(rng: np.random.Generator) -> Tensor:
        batch = [usable[index] for index in rng.choice(len(usable), _PIECES_A_BATCH, replace=False)]
        zooms = np.exp(rng.uniform(np.log(_ZOOMS[0]), np.log(_ZOOMS[1]), len(batch)))
        loads = [rng.choice(len(example.reliefs), 2, replace=False) for example in batch]
        inputs = [
            example.varied_input(rng, two[side], zoom)
            for side in (0, 1)
            for example, two, zoom in zip(batch, loads, zooms, strict=True)
        ]
        with torch.autocast(DEVICE.type, torch.bfloat16):
            output = network.with_families(to_device(np.stack(inputs))).float()
        forms, measures, families = torch.split(
            output, [FORM_FEATURES, MEASURES, len(TRAINING_FAMILIES)], dim=1
        )
        true_measures = np.array([example.measures for example in batch]) + np.log(zooms)[:, None]
        true_families = torch.tensor([example.family for example in batch] * 2, device=DEVICE)
        return (
            _contrastive_loss(forms)
            + 5 * functional.l1_loss(measures, measures.new_tensor(true_measures).repeat(2, 1))
            + 0.5 * functional.cross_entropy(families, true_families)
        )

    optimiser = torch.optim.AdamW(network.parameters(), 4e-3, weight_decay=0.05, fused=True)
    fit(network, optimiser, batch_loss, Fit(checkpoints / "form.pt", f"{len(examples)} {steps}", steps, 0))
    return with_half_size_weights(to_onnx(network, WINDOW_PX, WINDOW_PX))


def _contrastive_loss(forms: Tensor) -> Tensor:
    """Each of the first half must find its partner in the second, and the reverse."""
    forms = functional.normalize(forms)
    likeness = (forms @ forms.T / _TEMPERATURE).fill_diagonal_(-1e4)
    partners = torch.arange(len(forms), device=forms.device).roll(len(forms) // 2)
    return functional.cross_entropy(likeness, partners)
