"""A load whose number of pieces is known. It keeps the surface itself, so that a new model can use it."""

import hashlib
import io
import zipfile
from dataclasses import dataclass, field

import cv2
import numpy as np

from steel_inventory.domain.arrays import Array, Color
from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.masks import bounds
from steel_inventory.imaging.separation import Load

MAX_PIECES = 100_000
_FORMAT = 1
_MAX_UNSEEN_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Relief:
    """All that counting needs of a load."""

    heights_m: Array
    color: Color
    unknown: Array  # where the load may go on, for all that the cameras know
    cell_m: float
    is_loose: bool = False  # known to lie in no crate
    is_floor_guessed: bool = False  # so that all heights may be a centimetre or two off
    side_points: Array = field(default_factory=lambda: np.empty((0, 3)))  # as a load has them

    @classmethod
    def of(cls, load: Load) -> "Relief":
        surface = load.surface
        unknown = surface.out_of_view | (load.unseen & surface.no_return)
        is_deck_hidden = load.pallet is not None and not load.pallet.is_deck_seen
        is_loose, cell_m = load.crate is None, surface.grid.cell_m
        return cls(load.heights_m, surface.color, unknown, cell_m, is_loose, is_deck_hidden, load.side_points)

    @property
    def mask(self) -> Array:
        return self.heights_m > 0

    @property
    def depth_m(self) -> float:
        return float(self.heights_m[self.mask].mean())

    @property
    def volume_m3(self) -> float:
        return float(self.heights_m.sum()) * self.cell_m**2


@dataclass(frozen=True)
class PieceReference:
    pieces: int
    cell_m: float
    heights_png: bytes  # millimetres
    color_jpeg: bytes

    @property
    def digest(self) -> bytes:
        content = f"{self.pieces} {self.cell_m}".encode() + self.heights_png + self.color_jpeg
        return hashlib.sha256(content).digest()

    def relief(self) -> Relief:
        heights_mm = cv2.imdecode(np.frombuffer(self.heights_png, np.uint8), cv2.IMREAD_UNCHANGED)
        color = cv2.imdecode(np.frombuffer(self.color_jpeg, np.uint8), cv2.IMREAD_COLOR)
        if heights_mm is None or color is None or heights_mm.shape != color.shape[:2] or not heights_mm.any():
            raise InputError("a reference of pieces is damaged: its pictures cannot be read")
        return Relief(heights_mm / np.float32(1000), color, np.zeros(heights_mm.shape, bool), self.cell_m)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        heights, color = (np.frombuffer(each, np.uint8) for each in (self.heights_png, self.color_jpeg))
        np.savez(buffer, format=_FORMAT, pieces=self.pieces, cell_m=self.cell_m, heights=heights, color=color)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "PieceReference":
        try:
            with np.load(io.BytesIO(content)) as stored:
                if stored["format"] > _FORMAT:
                    raise InputError("a reference of pieces needs a newer steel_inventory")
                pictures = stored["heights"].tobytes(), stored["color"].tobytes()
                return cls(int(stored["pieces"]), float(stored["cell_m"]), *pictures)
        except (ValueError, KeyError, EOFError, OSError, zipfile.BadZipFile) as error:
            raise InputError("a reference of pieces is cut off or damaged") from error


def make_reference(load: Load, pieces: int) -> PieceReference:
    if not 1 <= pieces <= MAX_PIECES:
        raise InputError(f"a reference holds from 1 to {MAX_PIECES} pieces, not {pieces}")
    if not load.mask.any():
        raise InputError("no pieces can be seen, so there is nothing to learn from")
    if load.is_cut_off or (load.unseen & load.surface.no_return).sum() > _MAX_UNSEEN_SHARE * load.mask.sum():
        raise InputError("a part of the load is out of view or gives no depth, so it cannot be a reference")
    window = bounds(load.mask, margin=4)
    heights_mm = np.rint(load.heights_m[window] * 1000).astype(np.uint16)
    heights_png = cv2.imencode(".png", heights_mm, (cv2.IMWRITE_PNG_COMPRESSION, 6))[1].tobytes()
    color_jpeg = cv2.imencode(".jpg", load.surface.color[window], (cv2.IMWRITE_JPEG_QUALITY, 90))[1].tobytes()
    return PieceReference(pieces, load.surface.grid.cell_m, heights_png, color_jpeg)
