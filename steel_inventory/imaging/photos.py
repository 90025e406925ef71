"""Photos and depth pictures as people bring them, read into one form."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from steel_inventory.domain.arrays import Color, Depth
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame

MAX_PIXELS = 100_000_000
ENDINGS = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".heic", ".heif"}
RENDERS_MARK = "synth.json"  # at the top of a folder that `synth` made
_FORMATS = ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF"]

register_heif_opener()
# Pillow's warning starts below our own limit, which is checked with a clearer message.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def read_photo(path: Path) -> Color:
    """The upright photo in 8-bit colour. Transparent parts become black."""
    with _upright(path) as image:
        if image.mode == "F":
            raise InputError(f"{path}: floating-point pictures are not supported; save it with 8 or 16 bits")
        if image.mode.startswith("I"):
            return cv2.cvtColor(_grey_to_8_bits(np.asarray(image)), cv2.COLOR_GRAY2BGR)
        if "A" in image.getbands() or "transparency" in image.info:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
        return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)


def taken_ns(path: Path) -> int | None:
    """When the camera says that it took the photo, read as local time."""
    with Image.open(path, formats=_FORMATS) as image, suppress(ValueError, OverflowError):
        taken = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        return max(0, int(datetime.strptime(str(taken), "%Y:%m:%d %H:%M:%S").timestamp())) * 10**9
    return None


def read_depth(path: Path) -> Depth:
    with _upright(path) as image:
        if not image.mode.startswith("I"):
            raise InputError(f"{path}: depth must be a 16-bit grey picture in millimetres")
        return np.asarray(image).astype(np.uint16)


def read_frame(color_path: Path) -> Frame:
    """`NAME_color.*` with the `NAME_depth.png` beside it, if there is one."""
    color = read_photo(color_path)
    depth_path = _depth_beside(color_path)
    depth = None if depth_path is None else read_depth(depth_path)
    rendered = any((folder / RENDERS_MARK).exists() for folder in color_path.resolve().parents[:3])
    try:
        return Frame(color, depth, name=str(color_path), simulated=rendered)
    except InputError as error:
        raise InputError(f"{depth_path}: {error}") from error


def find_photos(paths: Iterable[Path]) -> list[Path]:
    """Files as given, and the photos under each folder without depth pictures and hidden files."""
    photos: list[Path] = []
    for path in paths:
        if not path.is_dir():
            photos.append(path)
            continue
        found = sorted(file for file in path.rglob("*") if _is_photo(file, path))
        if not found:
            raise InputError(f"{path}: no photos in this folder ({', '.join(sorted(ENDINGS))})")
        photos += found
    return photos


def _is_photo(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    depth = file.name.lower().endswith("_depth.png")
    return file.suffix.lower() in ENDINGS and not hidden and not depth and not file.is_dir()


def _depth_beside(color_path: Path) -> Path | None:
    name, _, role = color_path.stem.rpartition("_")
    if role.lower() != "color":
        return None
    spellings = (color_path.with_name(name + end) for end in ("_depth.png", "_depth.PNG", "_DEPTH.PNG"))
    return next((path for path in spellings if path.exists()), None)


def _grey_to_8_bits(grey: Depth) -> Color:
    # Industrial cameras store 10 or 12 bits in 16-bit files, which would otherwise read as black.
    full_scale = next((top for top in (255, 1023, 4095) if grey.max() <= top), 65535)
    return cv2.convertScaleAbs(grey.astype(np.uint16), alpha=255 / full_scale)


@contextmanager
def _upright(path: Path) -> Iterator[Image.Image]:
    too_large = InputError(f"{path}: over the limit of {MAX_PIXELS // 1_000_000} megapixels")
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            yield ImageOps.exif_transpose(image)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not a JPEG, PNG, BMP, TIFF, WebP or HEIC picture") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        cause = getattr(error, "strerror", None) or f"cut off or damaged ({' '.join(str(error).split())})"
        raise InputError(f"{path}: {cause}") from error
