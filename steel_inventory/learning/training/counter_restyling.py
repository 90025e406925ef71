"""Other colours, light and cameras for a whole batch at once, on the device that trains."""

import torch
from torch import Tensor
from torch.nn import functional


def restyled(images: Tensor) -> Tensor:
    """Levels are from 0 to 1. Each picture gets changes of its own, and its labels stay true."""
    draw = _Draws(images)
    return _through_a_camera(draw, _relit(draw, _recoloured(draw, images))).clamp(0, 1)


class _Draws:
    """Random numbers for each picture of a batch, shaped to broadcast over it."""

    def __init__(self, images: Tensor) -> None:
        self._pictures, self._device, self._size = len(images), images.device, images.shape[2:]

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self._pictures, channels, 1, 1, device=self._device).uniform_(low, high)

    def normal(self, spread: float, channels: int = 1) -> Tensor:
        return torch.empty(self._pictures, channels, 1, 1, device=self._device).normal_(0, spread)

    def sometimes(self, chance: float, values: Tensor | float = 1.0) -> Tensor:
        """`values` for this share of the pictures, and 0 for the rest."""
        return (self.uniform(0, 1) < chance) * values

    def blotches(self, across: int, channels: int = 1) -> Tensor:
        coarse = torch.randn(self._pictures, channels, across, across, device=self._device)
        smooth: Tensor = functional.interpolate(coarse, self._size, mode="bilinear", align_corners=True)
        return smooth


def _recoloured(draw: _Draws, images: Tensor) -> Tensor:
    shuffled = images.gather(1, draw.uniform(0, 1, channels=3).argsort(dim=1).expand_as(images))
    images = images.lerp(shuffled, draw.sometimes(0.35))
    saturation = draw.uniform(0.4, 1.4) + draw.sometimes(0.07, draw.uniform(0, 2))
    images = images.mean(dim=1, keepdim=True).lerp(images, saturation).clamp(1e-3, 1)
    # Galvanised, coated or plastic: lighter, and of any colour.
    coating = draw.sometimes(0.15, draw.uniform(-0.9, 0) + draw.normal(0.45, channels=3))
    tint = draw.normal(0.06, channels=3) + draw.sometimes(0.08, 0.25 * draw.blotches(6, channels=3))
    images = (images ** coating.exp() * tint.exp()).clamp(0, 1)
    images = images.lerp(images.mean(dim=1, keepdim=True), draw.sometimes(0.12))
    return images.lerp(1 - images, draw.sometimes(0.03))


def _relit(draw: _Draws, images: Tensor) -> Tensor:
    images = images ** draw.normal(0.25).exp()
    # As a camera does, it makes up for some of what the scene and the changes so far did to the brightness.
    too_dark = (0.42 / images.mean(dim=(1, 2, 3), keepdim=True).clamp(min=0.15)).log()
    exposure = (
        too_dark * draw.uniform(0, 0.6) + draw.normal(0.2) + draw.sometimes(0.1, draw.uniform(-1.1, 0.5))
    )
    unevenness = draw.sometimes(0.3, 0.25 * draw.blotches(3))
    cast_shadow = draw.sometimes(0.1, draw.uniform(-1.2, -0.3)) * (20 * draw.blotches(4)).sigmoid()
    images = images * (exposure + unevenness + cast_shadow).exp()
    return images.clamp(0, 1).lerp(draw.uniform(0.3, 1), draw.sometimes(0.22, draw.uniform(0, 0.45)))


def _through_a_camera(draw: _Draws, images: Tensor) -> Tensor:
    images = images.lerp(_blurred(images, 1, 5), draw.sometimes(0.06, draw.uniform(0.5, 1)))
    softening = draw.sometimes(0.25, draw.uniform(0.2, 1)) - draw.sometimes(0.2, draw.uniform(0.2, 1.5))
    images = images.lerp(_blurred(images, 3, 3), softening)
    grain = draw.sometimes(0.35, draw.uniform(0.004, 0.03))
    return images + grain * torch.randn_like(images[:, :1])


def _blurred(images: Tensor, height: int, width: int) -> Tensor:
    padding = height // 2, width // 2
    return functional.avg_pool2d(images, (height, width), 1, padding, count_include_pad=False)
