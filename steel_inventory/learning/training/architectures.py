"""The ImageNet networks that can be named, each under the same small head."""

import timm
import torch
import torchvision
from torch import Tensor, nn

from steel_inventory.domain.errors import InputError

_TIMM_WEIGHTS = {
    "vgg11": "vgg11.tv_in1k",
    "inception_v3": "inception_v3.tv_in1k",
    "resnet50": "resnet50.a1_in1k",
    "densenet121": "densenet121.ra_in1k",
    "efficientnet": "efficientnet_b0.ra_in1k",
    "resnet18": "resnet18.a1_in1k",
    "mobilenetv3": "mobilenetv3_large_100.ra_in1k",
}
_TORCHVISION_WEIGHTS = {"alexnet": "alexnet", "squeezenet": "squeezenet1_1"}
ARCHITECTURES = (*_TORCHVISION_WEIGHTS, *_TIMM_WEIGHTS)
DESCRIBER = "vit_small_patch14_dinov2.lvd142m"
DESCRIBER_PATCH_PX = 14
_FROZEN_SHARE = 0.25


class ItemNetwork(nn.Module):
    def __init__(self, architecture: str, classes: int, pretrained: bool) -> None:
        super().__init__()
        self.trunk = _trunk(architecture, pretrained)
        with torch.no_grad():
            channels = self.eval()._feature_map(torch.zeros(1, 3, 96, 96)).shape[1]
        self.head = nn.Sequential(
            nn.BatchNorm1d(2 * channels), nn.Dropout(0.2), nn.Linear(2 * channels, classes)
        )
        if pretrained:
            # The first layers are general already, and the dearest to train: their maps are the largest.
            parameters = list(self.trunk.parameters())
            for parameter in parameters[: int(_FROZEN_SHARE * len(parameters))]:
                parameter.requires_grad = False

    def forward(self, image: Tensor) -> Tensor:
        features = self._feature_map(image)
        # The maximum keeps one small item on a large pallet from being averaged away.
        logits: Tensor = self.head(torch.cat([features.mean(dim=(2, 3)), features.amax(dim=(2, 3))], dim=1))
        return logits

    def _feature_map(self, image: Tensor) -> Tensor:
        features: Tensor = getattr(self.trunk, "forward_features", self.trunk)(image)
        return features


def describer(size: tuple[int, int]) -> nn.Module:
    return _from_timm(DESCRIBER, pretrained=True, img_size=size[::-1])


def check_names(architectures: tuple[str, ...]) -> None:
    for name in architectures:
        if name not in ARCHITECTURES:
            raise InputError(f"architecture '{name}' must be one of {', '.join(ARCHITECTURES)}")


def _trunk(architecture: str, pretrained: bool) -> nn.Module:
    if architecture in _TIMM_WEIGHTS:
        return _from_timm(_TIMM_WEIGHTS[architecture], pretrained)
    name = _TORCHVISION_WEIGHTS[architecture]
    try:
        trunk: nn.Module = torchvision.models.get_model(
            name, weights="DEFAULT" if pretrained else None
        ).features
    except OSError as error:
        raise _no_weights(name, error) from error
    return trunk


def _from_timm(name: str, pretrained: bool, img_size: tuple[int, ...] | None = None) -> nn.Module:
    try:
        network: nn.Module = timm.create_model(name, pretrained=pretrained, num_classes=0, img_size=img_size)
    except OSError as error:
        raise _no_weights(name, error) from error
    return network


def _no_weights(name: str, error: OSError) -> InputError:
    return InputError(
        f"{name}: its pretrained weights could not be downloaded ({str(error).strip().splitlines()[0]})"
    )
