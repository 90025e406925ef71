"""Photos and depth pictures as people bring them, read into one form."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from steel_inventory.domain.arrays import Array, Color, Depth
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.imaging import jpeg_end

MAX_PIXELS = 100_000_000
ENDINGS = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp"),
    *(".avif", ".heic", ".heif", ".hif"),
}
# Pictures that cannot be read. They are listed with the rest, so that each gets its error.
_OTHER_ENDINGS = {
    *(".gif", ".jp2", ".j2k", ".jxl", ".jxr", ".ppm", ".pgm", ".pnm", ".tga", ".psd"),
    *(".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".pef"),
}
RENDERS_MARK = "synth.json"  # at the top of a folder that `synth` made
_FORMATS = ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "AVIF", "HEIF"]
_STRIP_PIXELS = 100_000
# What each EXIF orientation asks for: rows and columns swapped, and then one of OpenCV's flips.
_TRANSPOSED, _FLIPS = (5, 6, 7, 8), {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}

register_heif_opener()
# Pillow's warning starts below our own limit, which is checked with a clearer message.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def read_photo(path: Path) -> Color:
    """The upright photo in 8-bit colour. Transparent parts become black."""
    return _read_upright(path, lambda image: _as_color(image, path))


def _as_color(image: Image.Image, path: Path) -> Color:
    if image.mode == "F":
        raise InputError(f"{path}: floating-point pictures are not supported; save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        return cv2.cvtColor(to_8_bits(np.asarray(image)), cv2.COLOR_GRAY2BGR)
    # In strips, since each step makes a copy, and a large photo's copies would fill the memory.
    color, rows = np.empty((image.height, image.width, 3), np.uint8), _STRIP_PIXELS // image.width + 1
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        if "A" in strip.getbands() or "transparency" in strip.info:
            strip = Image.alpha_composite(Image.new("RGBA", strip.size, "black"), strip.convert("RGBA"))
        strip = strip if strip.mode == "RGB" else strip.convert("RGB")
        # Pillow keeps four bytes a pixel, and hands those over fastest.
        pixels = np.frombuffer(strip.tobytes("raw", "RGBX"), np.uint8).reshape(strip.height, -1, 4)
        cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGR, color[top : top + rows])
    return color


def taken_ns(path: Path) -> int | None:
    """When the camera says that it took the photo, read as local time."""
    with Image.open(path, formats=_FORMATS) as image, suppress(ValueError, OverflowError):
        taken = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        return max(0, int(datetime.strptime(str(taken), "%Y:%m:%d %H:%M:%S").timestamp())) * 10**9
    return None


def read_depth(path: Path) -> Depth:
    def as_depth(image: Image.Image) -> Depth:
        if not image.mode.startswith("I"):
            raise InputError(f"{path}: depth must be a 16-bit grey picture in millimetres")
        return np.asarray(image).astype(np.uint16)

    return _read_upright(path, as_depth)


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
        found = sorted(filter(_is_photo, _files_under(path, set())))
        if not found:
            raise InputError(f"{path}: no photos in this folder ({', '.join(sorted(ENDINGS))})")
        photos += found
    return photos


def _files_under(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """It follows links, each folder once."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    for path in (folder / name for name in names):
        yield from _files_under(path, visited) if path.is_dir() else [path]


def _is_photo(file: Path) -> bool:
    """By its ending or, for one that was saved under another or none, by its first bytes."""
    if file.name.lower().endswith("_depth.png"):
        return False
    if file.suffix.lower() in ENDINGS | _OTHER_ENDINGS:
        return True
    if not file.is_file():
        return False
    try:
        Image.open(file, formats=_FORMATS).close()
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError, EOFError):
        return False
    return True


def _depth_beside(color_path: Path) -> Path | None:
    name, _, role = color_path.stem.rpartition("_")
    if role.lower() != "color":
        return None
    spellings = (color_path.with_name(name + end) for end in ("_depth.png", "_depth.PNG", "_DEPTH.PNG"))
    return next((path for path in spellings if path.exists()), None)


def to_8_bits(pixels: Array) -> Array:
    # Industrial cameras store 10 or 12 bits in 16, which would otherwise read as black.
    full_scale = next((top for top in (255, 1023, 4095) if pixels.max() <= top), 65535)
    return cv2.convertScaleAbs(pixels.astype(np.uint16), alpha=255 / full_scale)


def _read_upright(path: Path, as_array: Callable[[Image.Image], Array]) -> Array:
    with _opened(path) as image:
        image.load()  # which turns a TIFF upright by itself
        pixels, orientation = as_array(image), image.getexif().get(ExifTags.Base.Orientation)
        image.close()
    if orientation in _TRANSPOSED:
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, _FLIPS[orientation], pixels) if orientation in _FLIPS else pixels


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    too_large = InputError(f"{path}: over the limit of {MAX_PIXELS // 1_000_000} megapixels")
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            is_jpeg = image.format in ("JPEG", "MPO")
            with (
                Image.open(jpeg_end.whole_jpeg(path.read_bytes())) if is_jpeg else nullcontext(image) as whole
            ):
                yield whole
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path}: not a JPEG, PNG, BMP, TIFF, WebP, AVIF or HEIC picture") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"cut off or damaged ({' '.join(str(error).split())})"
        raise InputError(f"{path}: {cause}") from error
