"""The counter's network."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.learning.training.fitting import DEVICE, to_device
from steel_inventory.perception.bars import layout

BACKBONE = "resnet18.tv_in1k"
_IMAGENET_SPREAD = 0.226  # of the backbone's input, on a scale of 0 to 1
_FEW_SIZES_PX = 128  # a GPU plans anew for every size of picture


def convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(convolution(channels, channels), convolution(channels, channels)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.branch(features))


class CounterNetwork(nn.Module):
    """Answers the sliding window's question for every cell at once, from features at three strides."""

    def __init__(
        self, stages: list[nn.Module], skips: list[nn.Module], merges: list[nn.Module], channels: int
    ) -> None:
        super().__init__()
        self.fine, self.middle, self.coarse = stages
        self.skip_middle, self.skip_fine = skips
        self.merge_middle, self.merge_fine = merges
        self.head = head(32, channels)

    def forward(self, image: Tensor) -> Tensor:
        fine = self.fine(image)
        middle = self.middle(fine)
        middle = self.merge_middle(self.skip_middle(middle) + doubled(self.coarse(middle)))
        maps: Tensor = self.head(self.merge_fine(self.skip_fine(fine) + doubled(middle)))
        return maps


@dataclass(frozen=True)
class Running:
    """A network on the device that trains. A `Detector` can use it in place of an exported one."""

    network: nn.Module
    bfloat16: bool = False

    @staticmethod
    def copy_of(network: nn.Module, bfloat16: bool) -> "Running":
        return Running(deepcopy(network).eval(), bfloat16)

    @property
    def outputs(self) -> int:
        return len(self.network.get_parameter("head.bias"))

    def maps(self, images: Tensor) -> Tensor:
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=self.bfloat16):
            maps: Tensor = self.network(images)
        return maps.float().contiguous()

    def of_batch(self, images: Array) -> Array:
        with torch.no_grad():
            return self.maps(to_device(images)).cpu().numpy()

    def __call__(self, image: Array) -> Array:
        _, height, width = image.shape
        padding = (0, 0), (0, -height % _FEW_SIZES_PX), (0, -width % _FEW_SIZES_PX)
        (maps,) = self.of_batch(np.pad(image, padding, constant_values=-1)[None])
        return np.asarray(maps[:, : height // layout.STRIDE, : width // layout.STRIDE])


def doubled(features: Tensor) -> Tensor:
    larger: Tensor = functional.interpolate(features, scale_factor=2.0)
    return larger


def head(inputs: int, channels: int) -> nn.Conv2d:
    """It starts out expecting nothing."""
    last = nn.Conv2d(inputs, channels, 1)
    assert last.bias is not None
    nn.init.constant_(last.bias[layout.CENTRED], -3.0)
    nn.init.constant_(last.bias[layout.COVERED :], -4.0)
    return last


def pretrained_model(name: str, pretrained: bool = True, **options: Any) -> Any:
    try:
        return timm.create_model(name, pretrained=pretrained, **options)
    except OSError as error:
        raise InputError(f"{name}: its pretrained weights could not be downloaded") from error


def fine_stage(pretrained: bool = True) -> nn.Module:
    """ResNet-18 as far as stride 4."""
    part = pretrained_model(BACKBONE, pretrained).get_submodule
    # The stem's edge filters are general already, and the dearest to train: their maps are the largest.
    stem = nn.Sequential(part("conv1"), part("bn1"), part("act1"), part("maxpool")).requires_grad_(False)
    # Our pictures are BGR, from -1 to 1.
    weights = stem.get_parameter("0.weight")
    weights.data = weights.data.flip(1) / (2 * _IMAGENET_SPREAD)
    return nn.Sequential(stem, part("layer1"))


def new_network(pretrained: bool = True) -> CounterNetwork:
    """The first five blocks of ResNet-18, and a decoder from stride 16 back to 4."""
    part = pretrained_model(BACKBONE, pretrained).get_submodule
    return CounterNetwork(
        stages=[
            fine_stage(pretrained),
            part("layer2"),
            nn.Sequential(part("layer3.0"), convolution(256, 64, kernel=1), Residual(64)),
        ],
        skips=[convolution(128, 64, kernel=1), convolution(64, 48, kernel=1)],
        merges=[
            nn.Sequential(convolution(64, 64), convolution(64, 48, kernel=1)),
            nn.Sequential(convolution(48, 48), convolution(48, 32)),
        ],
        channels=layout.CHANNELS,
    )


def _network_of_format_1() -> CounterNetwork:
    return CounterNetwork(
        stages=[
            nn.Sequential(convolution(3, 16, 2), convolution(16, 32, 2), Residual(32)),
            nn.Sequential(convolution(32, 64, 2), Residual(64), Residual(64)),
            nn.Sequential(convolution(64, 96, 2), Residual(96), Residual(96), convolution(96, 64, kernel=1)),
        ],
        skips=[nn.Identity(), nn.Identity()],
        merges=[
            nn.Sequential(convolution(64, 64), convolution(64, 32, kernel=1)),
            nn.Sequential(convolution(32, 32), convolution(32, 32)),
        ],
        channels=layout.SHAPE.stop,
    )


def network_from(onnx_file: bytes) -> CounterNetwork:
    """A network that was exported unfused, and so with the names of its weights."""
    graph = onnx.load_from_string(onnx_file).graph
    weights = {
        tensor.name.removesuffix(".half"): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in graph.initializer
    }
    # The exporter stores equal tensors once, such as the biases of two branches that are added.
    copies = (node for node in graph.node if node.op_type == "Identity" and node.input[0] in weights)
    weights |= {node.output[0]: weights[node.input[0]] for node in copies}
    is_current = len(weights["head.bias"]) == layout.CHANNELS
    network = new_network(pretrained=False) if is_current else _network_of_format_1()
    network.load_state_dict(weights)
    return network
