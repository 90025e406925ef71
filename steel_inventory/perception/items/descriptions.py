"""Parts as numbers."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, fields

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.imaging.masks import shrunk
from steel_inventory.imaging.resizing import resize
from steel_inventory.perception.items.form import FORM_FEATURES, WINDOW_PX, form_input, relief_of
from steel_inventory.perception.items.gallery import Describer, distances_to
from steel_inventory.perception.items.parts import HEIGHT_UNIT_M, NO_DEPTH, Kind, Part
from steel_inventory.perception.items.preprocessing import encode_depth
from steel_inventory.perception.runtime import Network

METHOD = 3  # raise it when descriptions change, so that sites' references are described anew
_FILL = 0.96  # of the describer's picture, by a cutout
_PRINT_CELLS = (56, 34)  # of a window, in which its print and texture are described
_LEVEL_M = 0.003
_DARK = 30  # keeps the noise of dark pixels out of their hue


@dataclass(frozen=True)
class Descriptions:
    """A row for each part. `look` and `form` are unit vectors, or zero where there is no depth."""

    look: Array  # by the describer, from colour
    tint: Array  # the hue and the brightness, which the describer largely ignores
    form: Array  # from depth
    size: Array  # the logarithm of metres, or NaN
    lie: Array  # a window's share that is load, the logarithm of its top, and the load's share at that top
    detail: Array  # the side of a square with as many pixels as the load has
    weight: Array

    def __len__(self) -> int:
        return len(self.weight)

    def rows(self, chosen: Array | list[int]) -> "Descriptions":
        return Descriptions(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def mean(self) -> "Descriptions":
        """One row."""
        look, tint, form, size, lie, detail, _ = (
            np.average(getattr(self, field.name), axis=0, weights=self.weight)[None] for field in fields(self)
        )
        look, form = (vector / np.linalg.norm(vector).clip(1e-6) for vector in (look, form))
        return Descriptions(look, tint, form, size, lie, detail, np.ones(1))

    def nearest_to(self, seen: "Descriptions") -> Array:
        """The least distance in look and in form from the first row of `seen`; NaN without depth."""
        known = np.stack([self.look, self.form], axis=1)
        return np.asarray(np.fmin.reduce(distances_to(known, np.stack([seen.look[0], seen.form[0]]))))

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        for field in fields(self):
            np.save(buffer, getattr(self, field.name).astype(np.float16))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Descriptions":
        buffer = io.BytesIO(content)
        return cls(*(np.load(buffer).astype(np.float32) for _ in fields(cls)))


@dataclass(frozen=True)
class PartDescriber:
    describer: Describer
    form: Network

    def __call__(self, kind: Kind, parts: Sequence[Part]) -> Descriptions:
        describe = {Kind.WINDOW: self._window, Kind.SCENE: self._scene}.get(kind, self._cutout)
        rows = [(*describe(part), _lie(part), np.sqrt(part.mask.sum()), part.weight) for part in parts]
        return Descriptions(*(np.array(column, np.float32) for column in zip(*rows, strict=True)))

    def _cutout(self, part: Part) -> tuple[Array, Array, Array, float]:
        depth = np.where(part.shape > NO_DEPTH, part.shape, 0).astype(np.uint16)
        # The outermost pixels are as much the table's as the thing's.
        cover = cv2.GaussianBlur(part.mask.astype(np.float32), (0, 0), 0.8, borderType=cv2.BORDER_CONSTANT)
        color = (part.color * (2 * cover - 0.6).clip(0, 1)[..., None]).astype(np.uint8)
        look, form = (
            self.describer.vector(self._framed(each)) for each in (color, encode_depth(depth, "normals"))
        )
        return look, _tint(part.color, part.mask), form, float(np.log(part.size_m))

    def _window(self, part: Part) -> tuple[Array, Array, Array, float]:
        relief = relief_of(part.shape * np.float32(HEIGHT_UNIT_M), part.color)
        output = np.mean([self.form(form_input(each)) for each in (relief, relief[::-1], relief[:, ::-1])], 0)
        form, bulk_dm = output[:FORM_FEATURES], np.exp(output[-1])
        across, down = ((WINDOW_PX - cells) // 2 for cells in _PRINT_CELLS)
        middle = np.s_[down:-down, across:-across]
        look = self.describer.vector(_evenly_lit(resize(part.color[middle], *self.describer.size)))
        tint = _tint(part.color[middle], part.mask[middle])
        return look, tint, form / np.linalg.norm(form), float(np.log(bulk_dm / 10))

    def _scene(self, part: Part) -> tuple[Array, Array, Array, float]:
        look, form = self.describer(part.color, part.shape if part.mask.any() else None)
        return look, _tint(part.color, np.ones_like(part.mask)), form, np.nan

    def _framed(self, picture: Color) -> Color:
        """On black. The describer's picture is not square, and filling it matters more than proportions."""
        (width, height), longest = self.describer.size, max(picture.shape[:2])
        columns = max(1, round(_FILL * width * picture.shape[1] / longest))
        rows = max(1, round(_FILL * height * picture.shape[0] / longest))
        framed = np.zeros((height, width, 3), np.uint8)
        top, left = (height - rows) // 2, (width - columns) // 2
        framed[top : top + rows, left : left + columns] = resize(picture, columns, rows)
        return framed


def _lie(part: Part) -> Array:
    heights = part.shape[part.mask].astype(np.float32)
    if not heights.size:
        return np.zeros(3)
    top = np.quantile(heights, 0.9)
    return np.array(
        [part.mask.mean(), np.log(top), np.mean(np.abs(heights - top) < _LEVEL_M / HEIGHT_UNIT_M)]
    )


def _evenly_lit(color: Color) -> Color:
    return cv2.convertScaleAbs(color, alpha=140 / max(10.0, float(color.max(axis=2).mean())))


def _tint(color: Color, mask: Array) -> Array:
    """Three quantiles each of two opponent colours, and the logarithm of the brightness."""
    inner = shrunk(mask, 1)
    blue, green, red = cv2.blur(color, (3, 3))[inner if inner.sum() > 10 else mask].T.astype(np.float32)
    total = blue + green + red + _DARK
    opponents = np.array([red - green, (red + green - 2 * blue) / np.sqrt(3)]) / total
    return np.append(np.quantile(opponents, (0.2, 0.5, 0.8), axis=1), np.log(np.quantile(total, 0.75)))
