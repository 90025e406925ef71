"""The counter's network and its loss."""

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from steel_inventory.domain.bars import SHAPES
from steel_inventory.perception.bars import layout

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
    """Answers the sliding window's question for every cell at once, with about eight bars of context."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_convolution(3, 16, 2), _convolution(16, 32, 2), _Residual(32))
        self.middle = nn.Sequential(_convolution(32, 64, 2), _Residual(64), _Residual(64))
        self.coarse = nn.Sequential(
            _convolution(64, 96, 2), _Residual(96), _Residual(96), _convolution(96, 64, kernel=1)
        )
        self.merge_middle = nn.Sequential(_convolution(64, 64), _convolution(64, 32, kernel=1))
        self.merge_fine = nn.Sequential(_convolution(32, 32), _convolution(32, 32))
        self.head = nn.Conv2d(32, layout.SHAPE.start + len(SHAPES), 1)
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[layout.CENTRED], -3.0)

    def forward(self, image: Tensor) -> Tensor:
        fine = self.fine(image)
        middle = self.middle(fine)
        middle = self.merge_middle(middle + functional.interpolate(self.coarse(middle), scale_factor=2.0))
        maps: Tensor = self.head(self.merge_fine(fine + functional.interpolate(middle, scale_factor=2.0)))
        return maps

    def load_onnx(self, onnx_file: bytes) -> None:
        """Take the weights of a network that was exported unfused, and so with their names."""
        stored = onnx.load_from_string(onnx_file).graph.initializer
        weights = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in stored}
        self.load_state_dict(weights)


def counter_loss(maps: Tensor, targets: Tensor) -> Tensor:
    """`targets` is laid out by `counter_crops.targets_for`."""
    centred, judged, near, offset_x, offset_y, log_gauge, log_slenderness, shape = targets.unbind(dim=1)
    logits = maps[:, layout.CENTRED]
    surprise = functional.binary_cross_entropy_with_logits(logits, centred, reduction="none")
    hardness = (torch.sigmoid(logits) - centred).abs() ** _FOCUS
    finding = (surprise * hardness * judged).sum() / (centred * judged).sum().clamp(min=100)

    narrow_in_cells = (log_gauge - log_slenderness).exp() * layout.GAUGE_PX / layout.STRIDE
    offset = torch.stack([offset_x, offset_y], dim=1)
    misplaced = (maps[:, layout.OFFSET] - offset).abs().sum(dim=1) / narrow_in_cells
    missized = (maps[:, layout.LOG_GAUGE] - log_gauge).abs()
    missized += (maps[:, layout.LOG_SLENDERNESS] - log_slenderness).abs()
    misshaped = functional.cross_entropy(maps[:, layout.SHAPE], shape.long(), reduction="none")
    describing = ((1.5 * misplaced + 0.5 * missized + 0.15 * misshaped) * near).sum() / near.sum().clamp(
        min=1
    )
    return finding + describing
