import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from steel_inventory.imaging.photos import read_photo
from support.pictures import bundle, save_pair, scene

PICTURE, LABELS = bundle()
RGB = Image.fromarray(PICTURE[..., ::-1])
GREY = np.asarray(RGB.convert("L"))


def turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    RGB.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif.tobytes(), quality=95)


SAVERS = {
    **{f"plain.{end}": RGB.save for end in ("png", "bmp", "tif", "JPG", "JPEG", "webp", "HEIC")},
    **{f"turned.{end}": turned for end in ("jpg", "webp", "heic", "png")},
    "Bündel Nº 1 é.png": RGB.save,
    "png_under_another_name.jpg": lambda path: RGB.save(path, "PNG"),
    "grey.png": RGB.convert("L").save,
    "palette.png": RGB.quantize(256).save,
    "cmyk.jpg": RGB.convert("CMYK").save,
    "alpha.png": RGB.convert("RGBA").save,
    "grey_alpha.png": RGB.convert("LA").save,
    "grey_16.png": lambda path: cv2.imwrite(str(path), GREY.astype(np.uint16) * 257),
    "grey_12_in_16.tiff": lambda path: cv2.imwrite(str(path), GREY.astype(np.uint16) * 16),
    "colour_16.png": lambda path: cv2.imwrite(str(path), PICTURE.astype(np.uint16) * 257),
    "colour_16.tif": lambda path: cv2.imwrite(str(path), PICTURE.astype(np.uint16) * 257),
}


def test_photos_however_saved_give_the_same_bars(cli, tmp_path):
    for name, save in SAVERS.items():
        save(tmp_path / name)
    result = cli("count", tmp_path, "--json")
    assert (result.status, len(result.rows)) == (0, len(SAVERS))
    for row in result.rows:
        assert row["count"] == len(LABELS), row["file"]
        middle = np.mean([(bar["x"], bar["y"]) for bar in row["bars"]], axis=0)
        assert middle == pytest.approx(LABELS[:, :2].mean(axis=0), abs=2), row["file"]


def test_48_megapixels(cli, tmp_path):
    cv2.imwrite(str(tmp_path / "large.jpg"), cv2.resize(PICTURE, (8000, 6000)))
    assert cli("count", tmp_path / "large.jpg", "--json").rows[0]["count"] == len(LABELS)


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_over_100_megapixels_is_refused_by_its_header(cli, tmp_path, side):
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT"]
    body = b"".join(struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + body)
    assert "huge.png: over the limit of 100 megapixels" in cli("quality", tmp_path / "huge.png").err


@pytest.mark.parametrize("end", ["jpg", "png", "bmp", "tif", "webp", "heic"])
def test_a_cut_off_file_is_named_and_the_rest_still_run(cli, tmp_path, end):
    good, bad = tmp_path / f"good.{end}", tmp_path / f"bad.{end}"
    RGB.save(good)
    bad.write_bytes(good.read_bytes()[: good.stat().st_size * 2 // 3])
    result = cli("quality", bad, good, "--json")
    assert (result.status, result.rows[0]["status"], "brisque" in result.rows[1]) == (1, "error", True)
    assert result.err.splitlines() == [f"error: {result.rows[0]['message']}"]
    assert result.err.startswith(f"error: {bad}: ")


def test_absent_empty_and_foreign_files(cli, tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.png").write_text("hello")
    result = cli(
        "count", *(tmp_path / name for name in ("folder", "absent.jpg", "empty.jpg", "text.png")), "--json"
    )
    causes = ["no photos in this folder", "No such file", "not a JPEG", "not a JPEG"]
    assert all(cause in row["message"] for cause, row in zip(causes, result.rows, strict=True))


def test_no_input_or_earlier_output_is_overwritten(cli, tmp_path):
    inputs = [tmp_path / "a/bundle.png", tmp_path / "b/bundle.png", tmp_path / "bundle_marked.jpg"]
    for path in inputs:
        path.parent.mkdir(exist_ok=True)
        RGB.save(path)
    before = [path.read_bytes() for path in inputs]
    marked = [row["marked"] for row in cli("count", *inputs, "--out", tmp_path, "--json").rows]
    assert [path.read_bytes() for path in inputs] == before
    assert len(set(marked)) == 3
    assert all(read_photo(tmp_path / path).shape == PICTURE.shape for path in marked)
    assert len(cli("count", tmp_path, "--out", tmp_path, "--json").rows) == 2


@pytest.mark.parametrize(
    ("depth", "cause"),
    [
        (np.ones((10, 10), np.uint16), "align depth to colour"),
        (np.ones((240, 320), np.uint8), "must be a 16-bit"),
    ],
)
def test_unusable_depth_is_named(cli, tmp_path, depth, cause):
    (row,) = cli("classify", save_pair(tmp_path, "a", scene(), depth), "--json").rows
    assert (row["status"], "a_depth.png" in row["message"], cause in row["message"]) == ("error", True, True)
