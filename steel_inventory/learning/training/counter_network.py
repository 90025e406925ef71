"""The counter's network and its loss."""

import onnx
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from steel_inventory.domain.errors import InputError
from steel_inventory.perception.bars import layout

BACKBONE = "resnet18.tv_in1k"
_IMAGENET_SPREAD = 0.226  # of the backbone's input, on a scale of 0 to 1
_FOCUS = 1.0  # the focal loss's exponent: most cells are easy, and the errors are in the rest


def _convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(_convolution(channels, channels), _convolution(channels, channels)[:2])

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
        self.head = nn.Conv2d(32, channels, 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[layout.CENTRED], -3.0)
        nn.init.constant_(self.head.bias[layout.COVERED :], -4.0)

    def forward(self, image: Tensor) -> Tensor:
        fine = self.fine(image)
        middle = self.middle(fine)
        middle = self.merge_middle(self.skip_middle(middle) + _doubled(self.coarse(middle)))
        maps: Tensor = self.head(self.merge_fine(self.skip_fine(fine) + _doubled(middle)))
        return maps


def _doubled(features: Tensor) -> Tensor:
    doubled: Tensor = functional.interpolate(features, scale_factor=2.0)
    return doubled


def new_network(pretrained: bool = True) -> CounterNetwork:
    """The first five blocks of ResNet-18, and a decoder from stride 16 back to 4."""
    try:
        part = timm.create_model(BACKBONE, pretrained=pretrained).get_submodule
    except OSError as error:
        raise InputError(f"{BACKBONE}: its pretrained weights could not be downloaded") from error
    # The stem's edge filters are general already, and the dearest to train: their maps are the largest.
    stem = nn.Sequential(part("conv1"), part("bn1"), part("maxpool"), part("act1")).requires_grad_(False)
    # Our pictures are BGR, from -1 to 1.
    weights = stem.get_parameter("0.weight")
    weights.data = weights.data.flip(1) / (2 * _IMAGENET_SPREAD)
    return CounterNetwork(
        stages=[
            nn.Sequential(stem, part("layer1")),
            part("layer2"),
            nn.Sequential(part("layer3.0"), _convolution(256, 64, kernel=1)),
        ],
        skips=[_convolution(128, 64, kernel=1), _convolution(64, 32, kernel=1)],
        merges=[
            nn.Sequential(_convolution(64, 64), _convolution(64, 32, kernel=1)),
            nn.Sequential(_convolution(32, 32), _convolution(32, 32)),
        ],
        channels=layout.CHANNELS,
    )


def _network_of_format_1() -> CounterNetwork:
    return CounterNetwork(
        stages=[
            nn.Sequential(_convolution(3, 16, 2), _convolution(16, 32, 2), _Residual(32)),
            nn.Sequential(_convolution(32, 64, 2), _Residual(64), _Residual(64)),
            nn.Sequential(
                _convolution(64, 96, 2), _Residual(96), _Residual(96), _convolution(96, 64, kernel=1)
            ),
        ],
        skips=[nn.Identity(), nn.Identity()],
        merges=[
            nn.Sequential(_convolution(64, 64), _convolution(64, 32, kernel=1)),
            nn.Sequential(_convolution(32, 32), _convolution(32, 32)),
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


def counter_loss(maps: Tensor, targets: dict[str, Tensor]) -> Tensor:
    """`targets` are those of `counter_targets.Targets`."""
    centred, near, on_an_end = targets["centred"], targets["near_a_centre"], targets["on_an_end"]
    finding = _focal_loss(maps[:, layout.CENTRED], centred, targets["centre_weight"])

    narrow_px = (targets["log_width"] - targets["log_slenderness"]).exp() * layout.WIDTH_UNIT_PX
    misplaced = (maps[:, layout.OFFSET] - targets["offset"]).abs().sum(dim=1) * layout.STRIDE / narrow_px
    too_slender = (maps[:, layout.LOG_SLENDERNESS] - targets["log_slenderness"]).abs()
    misshaped = functional.cross_entropy(
        maps[:, layout.SHAPE], targets["shape"].long(), reduction="none", label_smoothing=0.01
    )
    describing = _mean(1.5 * misplaced + 0.4 * too_slender + 0.12 * misshaped, near)
    missized = (maps[:, layout.LOG_WIDTH] - targets["log_width"]).abs()
    loss = finding + describing + 0.6 * _mean(missized, on_an_end)
    if maps.shape[1] == layout.CHANNELS:
        loss = loss + 0.5 * _focal_loss(maps[:, layout.ON_AN_END], on_an_end, targets["end_weight"])
        loss = loss + 0.15 * _focal_loss(maps[:, layout.COVERED], targets["covered"], targets["end_weight"])
    return loss


def _focal_loss(logits: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    surprise = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    hardness = (torch.sigmoid(logits) - truth).abs() ** _FOCUS
    return (surprise * hardness * weights).sum() / (truth * weights).sum().clamp(min=300)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)
