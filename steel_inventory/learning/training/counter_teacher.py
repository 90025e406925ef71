"""A large network that the counter learns from. It is far too slow to count with.

Labels are missing on the stacks behind, and say nothing of how doubtful an end is. The teacher says both.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from steel_inventory.learning.training.counter_crops import CROP_PX
from steel_inventory.learning.training.counter_network import (
    Residual,
    convolution,
    doubled,
    fine_stage,
    head,
    pretrained_model,
)
from steel_inventory.perception.bars import layout

TRANSFORMER = "vit_small_patch14_dinov2.lvd142m"
_BLOCKS, _FEATURES, _PATCH_PX = 8, 384, 14
_PATCHES_ACROSS = CROP_PX // (2 * layout.STRIDE)
_IMAGENET_MEAN, _IMAGENET_SPREAD = 0.449, 0.226
_TRANSFORMER_RATE, _DECODER_RATE = 8e-5, 1.5e-3


class TeacherNetwork(nn.Module):
    """DINOv2 on an enlarged crop says what is there, and ResNet's first stage exactly where."""

    def __init__(self) -> None:
        super().__init__()
        self.transformer = pretrained_model(TRANSFORMER, img_size=_PATCHES_ACROSS * _PATCH_PX)
        self.transformer.blocks = self.transformer.blocks[:_BLOCKS]
        self.fine = nn.Sequential(fine_stage(), convolution(64, 64, kernel=1))
        self.middle = nn.Sequential(
            convolution(_FEATURES, 192, kernel=1), Residual(192), convolution(192, 64, kernel=1)
        )
        self.merge = nn.Sequential(Residual(64), convolution(64, 64))
        self.head = head(64, layout.CHANNELS)

    def forward(self, image: Tensor) -> Tensor:
        rgb = ((image.flip(1) + 1) / 2 - _IMAGENET_MEAN) / _IMAGENET_SPREAD
        enlarged = functional.interpolate(rgb, _PATCHES_ACROSS * _PATCH_PX, mode="bilinear")
        patches = self.transformer.forward_features(enlarged)[:, 1:]
        grid = patches.unflatten(1, (_PATCHES_ACROSS, _PATCHES_ACROSS)).permute(0, 3, 1, 2)
        maps: Tensor = self.head(self.merge(self.fine(image) + doubled(self.middle(grid))))
        return maps

    def optimiser(self) -> torch.optim.Optimizer:
        """The transformer learns slowly, to keep what it knows of things that no site shows."""
        decoder = [each for name, each in self.named_parameters() if not name.startswith("transformer")]
        groups = [{"params": self.transformer.parameters(), "lr": _TRANSFORMER_RATE}, {"params": decoder}]
        return torch.optim.AdamW(groups, _DECODER_RATE, weight_decay=0.03, fused=True)
