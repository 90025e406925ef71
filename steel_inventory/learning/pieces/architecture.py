"""A small U-Net, which is told the piece's proportions at every scale."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from steel_inventory.perception.pieces.network import PIXELS_A_PIECE, STRIDE
from steel_inventory.perception.pieces.specimens import DESCRIPTION_SIZE

_WIDTHS = (32, 48, 64, 96)
_CODE = 48


def _convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Block(nn.Module):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.told = nn.Conv2d(_CODE, width, 1)
        self.layers = nn.Sequential(*(_convolution(width, width) for _ in range(depth)))

    def forward(self, features: Tensor, code: Tensor) -> Tensor:
        output: Tensor = features + self.layers(features + self.told(code))
        return output


class PieceNetwork(nn.Module):
    """Gives the logit of a centre, the offset to the centre (right, down) and the pieces in each pixel."""

    def __init__(self) -> None:
        super().__init__()
        self.describe = nn.Sequential(nn.Conv2d(DESCRIPTION_SIZE, _CODE, 1), nn.SiLU())
        steps = list(pairwise(_WIDTHS))
        self.shrink = nn.ModuleList(
            [_convolution(4, _WIDTHS[0], 2, 4), *(_convolution(a, b, 2) for a, b in steps)]
        )
        self.down = nn.ModuleList(
            _Block(width, depth) for width, depth in zip(_WIDTHS, (1, 2, 2, 2), strict=True)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in steps)
        self.up = nn.ModuleList(
            _Block(width, depth) for width, depth in zip(_WIDTHS, (1, 2, 2), strict=False)
        )
        self.head = nn.Conv2d(_WIDTHS[0], 4, 1)
        self.packing = nn.Conv2d(_CODE, 1, 1)
        for last in (self.head, self.packing):
            nn.init.normal_(last.weight, std=0.003)

    def forward(self, image: Tensor) -> Tensor:
        return self.answer(image[:, :1], image[:, 1:, :1, :1])

    def answer(self, heights: Tensor, proportions: Tensor) -> Tensor:
        code = self.describe(proportions)
        relief = heights - functional.avg_pool2d(heights, 3, 1, 1)
        features = torch.cat(
            [heights / 2, heights.clamp(max=1.5), torch.tanh(8 * heights), torch.tanh(8 * relief)], 1
        )
        features = features.contiguous(memory_format=torch.channels_last)
        skipped = []
        for shrink, block in zip(self.shrink, self.down, strict=True):
            features = block(shrink(features), code)
            skipped.append(features)
        for level in reversed(range(len(self.up))):
            enlarged = functional.interpolate(self.narrow[level](features), scale_factor=2.0)
            features = self.up[level](skipped[level] + enlarged, code)
        output = self.head(features).float()
        # The network only corrects the count that the volume gives, so that it holds for heaps of any depth.
        volume = functional.avg_pool2d(heights, STRIDE) * (STRIDE / PIXELS_A_PIECE) ** 2
        density = volume * torch.exp(output[:, 3:].clamp(-4, 4) + self.packing(code).float())
        return torch.cat([output[:, :1] - 2.5, output[:, 1:3], density], 1)
