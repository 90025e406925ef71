"""The colour of each pixel of a drawn bundle: steel, rust and paint, cut marks, ribs, light and shadow."""

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array
from steel_inventory.learning.synthetic.bar_ends import BarEnds
from steel_inventory.learning.synthetic.bundle_geometry import BORE, FACE, SHAFT, Surface
from steel_inventory.learning.synthetic.textures import blotches

_CUT_STEEL = np.array([[165, 160, 155], [120, 115, 110], [125, 150, 175], [210, 210, 205], [95, 90, 95]])
_MILL_SCALE = np.array([[110, 100, 95], [70, 68, 68], [150, 130, 115], [60, 80, 115], [140, 140, 140]])
_RUST_AND_TEMPER = np.array([[45, 85, 150], [40, 60, 95], [60, 130, 200], [140, 95, 85], [110, 150, 180]])


class Shading:
    def __init__(
        self, rng: np.random.Generator, ends: BarEnds, surface: Surface, bar_width_px: float
    ) -> None:
        self._rng, self._ends, self._surface, self._bar_width_px = rng, ends, surface, bar_width_px

    def colours(self, real_faces: Array | None) -> Array:
        """`real_faces` are square cut-outs of photographed ends, to cover the drawn ones with."""
        rng, part = self._rng, self._surface.part
        colours = np.zeros((len(part), 3), np.float32)
        face, bore, shaft = (np.flatnonzero(part == which) for which in (FACE, BORE, SHAFT))
        scale = _MILL_SCALE[rng.integers(len(_MILL_SCALE))] * rng.uniform(0.5, 1.4)
        lit_from_the_front = rng.random() < 0.2
        colours[face] = self._faces(face) if real_faces is None else self._covered(face, real_faces)
        colours[shaft] = self._shafts(shaft, scale * (rng.uniform(0.1, 0.5) if lit_from_the_front else 1))
        colours[bore] = scale * self._bores(bore)[:, None]
        if rng.random() < 0.4:
            self._paint(colours)
        lit: Array = colours * self._daylight()[:, None]
        return lit

    def plain_colours(self) -> Array:
        """One material, inside and out: stainless steel, copper, plastic, or a billet in its scale."""
        rng, surface = self._rng, self._surface
        material = rng.uniform(80, 250) * np.exp(-rng.uniform(0, rng.choice([0.15, 0.15, 0.8, 2.5]), 3))
        face, bore, shaft = (np.flatnonzero(surface.part == which) for which in (FACE, BORE, SHAFT))
        shade = np.zeros(len(surface.part), np.float32)
        shade[face] = rng.uniform(0.6, 1.4) * (1 + rng.uniform(0, 0.2) * self._along_an_axis(face))
        shade[face] *= 1 + self._rim(face) * rng.uniform(-0.4, 0.2)
        shade[shaft] = rng.uniform(0.55, 1.2) * self._sheen(shaft)
        shade[bore] = rng.uniform(0.35, 1) * self._sheen(bore) * self._daylight_in_bores(bore)
        everywhere, roughness = slice(None), rng.uniform(0, 0.12)
        shade *= np.exp(self._each_bar(rng.uniform(0, 0.1), everywhere))
        shade *= 1 + roughness * (self._noise(0.08, everywhere) + self._noise(0.5, everywhere))
        colours: Array = material * (shade * self._daylight() ** rng.uniform(0.1, 1))[:, None]
        return colours

    def _sheen(self, pixels: Array) -> Array:
        """Polished metal mirrors its surroundings as streaks along the bar."""
        rng, local = self._rng, self._surface.local[pixels]
        around = np.arctan2(local[:, 1], local[:, 0]) + self._each_bar(rng.uniform(0, 0.3), pixels)
        streaks = sum(rng.normal() * np.cos(lobes * around + rng.uniform(0, 7)) for lobes in (2, 3, 5, 9))
        sheen: Array = np.exp(0.3 * np.cos(around + rng.uniform(0, 7)) + rng.uniform(0, 0.3) * streaks)
        return sheen

    def _daylight_in_bores(self, bore: Array) -> Array:
        """It fades towards the far end, which lies off the middle unless the camera looks straight in."""
        rng = self._rng
        x, y = (self._surface.local[bore] / self._ends.slenderness - rng.normal(0, 0.2, 2)).T
        from_far_end = np.hypot(x + self._each_bar(0.03, bore), y + self._each_bar(0.03, bore))
        light: Array = (from_far_end / rng.uniform(0.3, 0.8)).clip(0.05, 1) ** rng.uniform(0.4, 3)
        return light

    def _noise(self, cell: float, pixels: Array | slice) -> Array:
        height, width = self._surface.picture_shape
        noise = blotches(self._rng, width, height, cell * self._bar_width_px)
        values: Array = noise[self._surface.rows[pixels], self._surface.columns[pixels]]
        return values

    def _each_bar(self, spread: float, pixels: Array | slice) -> Array:
        values = self._rng.normal(0, spread, len(self._ends.centres)).astype(np.float32)
        return values[self._surface.bar[pixels]]

    def _along_an_axis(self, pixels: Array) -> Array:
        """From -1 to 1 across each end, in a direction that the bars share more or less."""
        angle = self._rng.uniform(0, 7) + self._each_bar(self._rng.uniform(0.2, 3), pixels)
        x, y = self._surface.local[pixels].T * 2 / self._ends.slenderness
        position: Array = x * np.cos(angle) + y * np.sin(angle)
        return position

    def _faces(self, face: Array) -> Array:
        rng = self._rng
        colours = np.tile(_CUT_STEEL[rng.integers(len(_CUT_STEEL))].astype(np.float32), (len(face), 1))
        for stain in _RUST_AND_TEMPER[rng.integers(len(_RUST_AND_TEMPER), size=2)]:
            cover = self._noise(rng.uniform(0.15, 0.6), face) + self._each_bar(1, face) + rng.uniform(-2.5, 1)
            colours += (stain - colours) * cover.clip(0, 1)[:, None]
        across_cut = self._along_an_axis(face) + 0.08 * self._noise(0.2, face)
        shade = np.exp(self._each_bar(rng.uniform(0.04, 0.3), face))
        shade *= 1 + rng.uniform(0, 0.25) * self._along_an_axis(face)
        shade *= 1 + rng.uniform(0.02, 0.16) * self._noise(0.22, face)
        shade *= 1 + rng.uniform(0, 0.14) * self._noise(0.06, face)
        if rng.random() < 0.6:  # sheared: a burnished band, the fracture, and a lip
            for band in (across_cut > rng.uniform(0.2, 0.7), across_cut < -rng.uniform(0.3, 0.8)):
                shade *= np.exp(self._each_bar(rng.uniform(0.1, 0.45), face) * band)
            crack = np.abs(across_cut - self._each_bar(0.5, face)) < 0.06
            shade *= 1 - rng.uniform(0, 0.4) * crack
        else:
            shade *= 1 + rng.uniform(0, 0.1) * np.sin(across_cut * rng.uniform(8, 24))
        if self._ends.bores is not None:
            shade *= rng.uniform(0.8, 1.5) * np.exp(rng.uniform(0, 0.9) * self._along_an_axis(face))
        else:
            shade *= 1 + self._rim(face) * (rng.uniform(-0.5, 0.2) + 0.4 * self._along_an_axis(face))
        faces: Array = colours * shade[:, None]
        return faces

    def _rim(self, face: Array) -> Array:
        """Rises to 1 at an end's outline."""
        surface = self._surface
        owner = np.zeros(surface.picture_shape, np.float32)
        at = surface.rows[face], surface.columns[face]
        owner[at] = surface.bar[face] + 1
        outline = cv2.morphologyEx(owner, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0
        rim: Array = cv2.GaussianBlur(outline.astype(np.float32), (0, 0), self._bar_width_px / 28)[at]
        return rim

    def _covered(self, face: Array, real_faces: Array) -> Array:
        side, bar = real_faces.shape[1], self._surface.bar[face]
        chosen = self._rng.integers(len(real_faces), size=len(self._ends.centres))[bar]
        x, y = np.abs((self._surface.local[face].T * 0.9 + 1.5) % 2 - 1) * (side - 1)
        rim = 1 + self._rim(face) * (self._rng.uniform(-0.5, 0.1) + 0.3 * self._along_an_axis(face))
        faces: Array = real_faces[chosen, y.astype(int), x.astype(int)] * rim[:, None]
        return faces

    def _shafts(self, shaft: Array, scale: Array) -> Array:
        rng, ends, surface = self._rng, self._ends, self._surface
        turn = ends.turns[surface.bar[shaft]]
        around = np.arctan2(surface.local[shaft, 1], surface.local[shaft, 0]) - turn
        if not ends.shape.startswith("round"):
            around = np.arctan2(np.sin(around) * (2 * ends.slenderness**2 - 1), np.cos(around))
            around = np.round(around / (np.pi / 2)) * np.pi / 2
        facing = np.cos(around + turn - rng.uniform(0, 7))
        shade = 0.75 + 0.35 * facing + rng.uniform(0, 0.7) * facing.clip(0, 1) ** 16
        if ends.shape == "round" and rng.random() < 0.75:
            ribs = surface.depth[shaft] * rng.uniform(7, 11) + rng.uniform(1, 4) * np.cos(around)
            shade *= 1 + rng.uniform(0.2, 0.6) * np.sin(ribs + self._each_bar(3, shaft))
            shade *= 1 + rng.uniform(-0.4, 0.6) * (np.abs(np.sin(around)) < 0.15)
        shade *= np.exp(self._each_bar(0.15, shaft)) * (1 + rng.uniform(0.03, 0.2) * self._noise(0.15, shaft))
        rust = (self._noise(0.8, shaft) * 0.5 + rng.uniform(-1.5, 0.6)).clip(0, 1)[:, None]
        shafts: Array = (scale + (_RUST_AND_TEMPER[0] * scale.mean() / 110 - scale) * rust) * shade[:, None]
        return shafts

    def _bores(self, bore: Array) -> Array:
        rng = self._rng
        shade = rng.uniform(0.03, 0.35) + rng.uniform(0, 1) ** 2 * self._along_an_axis(bore).clip(0, 1) ** 2
        if rng.random() < 0.2:  # daylight from the far end
            from_axis = np.hypot(*(self._surface.local[bore] - rng.normal(0, 0.1, 2)).T)
            shade += 2 * (from_axis < rng.uniform(0.04, 0.14) + self._each_bar(0.06, bore))
        bores: Array = shade
        return bores

    def _paint(self, colours: Array) -> None:
        """Brushed or sprayed over the ends, in one colour or two, missing those that lie far back."""
        rng, surface, everywhere = self._rng, self._surface, slice(None)
        reach = np.where(surface.part == FACE, 1, rng.uniform(0, 1) ** 2 * (surface.depth < 1.5))
        for coat in range(rng.choice([1, 1, 2])):
            paint = rng.uniform(15, 255, 3) if rng.random() < 0.75 else np.full(3, rng.uniform(190, 255))
            cover = rng.uniform(0.5, 4) - 3 * coat + self._noise(rng.uniform(0.3, 4), everywhere) * 1.5
            cover = (cover + self._each_bar(1, everywhere) - surface.depth * rng.uniform(0, 1)).clip(0, 1)
            relief = (colours.mean(axis=1, keepdims=True).clip(1) / 130) ** rng.uniform(0.1, 0.6)
            colours += (paint * relief - colours) * (cover * reach * (surface.part != BORE))[:, None]

    def _daylight(self) -> Array:
        """Gaps and recessed ends are dark, and in sunshine the bars that stand out cast shadows."""
        rng, surface = self._rng, self._surface
        at = surface.rows, surface.columns
        depth, steel = np.zeros((2, *surface.picture_shape), np.float32)
        depth[at], steel[at] = surface.depth, 1
        window = (round(self._bar_width_px * 1.3),) * 2
        around = cv2.blur(depth, window)[at] / cv2.blur(steel, window)[at]
        light: Array = np.exp(-(surface.depth - around + 0.2).clip(0) * rng.uniform(0.25, 0.9))
        light *= np.exp(-surface.depth * rng.uniform(0, 0.15))
        if rng.random() < 0.35:
            depth[steel == 0] = np.inf
            towards_sun, slope = rng.normal(0, 0.6, 2) * self._bar_width_px, rng.uniform(0.5, 1.5)
            shadow = np.zeros(surface.picture_shape, np.float32)
            for way in (0.2, 0.4, 0.7, 1.0):
                shadow[np.roll(depth, (way * towards_sun).astype(int), (0, 1)) < depth - way * slope] = 1
            light *= 1 - rng.uniform(0.3, 0.7) * cv2.blur(shadow, (3, 3))[at]
        return light
