"""The counter's network and its loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from steel_inventory.counting import layout
from steel_inventory.counting.result import SHAPES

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
    """Answers the sliding window's question for every cell at once, with about six bars of context."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_convolution(3, 16, 2), _convolution(16, 32, 2), _Residual(32))
        self.middle = nn.Sequential(_convolution(32, 64, 2), _Residual(64))
        self.coarse = nn.Sequential(_convolution(64, 96, 2), _Residual(96), _convolution(96, 64, kernel=1))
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


def counter_loss(maps: Tensor, targets: Tensor) -> Tensor:
    """`targets` is laid out by `counter_crops.targets_for`."""
    centred, judged, near, offset_x, offset_y, log_size, shape = targets.unbind(dim=1)
    logits = maps[:, layout.CENTRED]
    surprise = functional.binary_cross_entropy_with_logits(logits, centred, reduction="none")
    hardness = (torch.sigmoid(logits) - centred).abs() ** _FOCUS
    finding = (surprise * hardness * judged).sum() / (centred * judged).sum().clamp(min=100)

    size_in_cells = log_size.exp() * layout.BAR_PX / layout.STRIDE
    offset = torch.stack([offset_x, offset_y], dim=1)
    misplaced = (maps[:, layout.OFFSET] - offset).abs().sum(dim=1) / size_in_cells
    missized = (maps[:, layout.LOG_SIZE] - log_size).abs()
    misshaped = functional.cross_entropy(maps[:, layout.SHAPE], shape.long(), reduction="none")
    describing = ((1.5 * misplaced + 0.5 * missized + 0.1 * misshaped) * near).sum() / near.sum().clamp(min=1)
    return finding + describing
