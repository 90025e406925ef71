import struct
import zlib
from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from steel_inventory.domain.errors import InputError
from steel_inventory.imaging.photos import find_photos, read_photo
from support.pictures import bundle, save_pair, scene

PICTURE, LABELS = bundle()
RGB = Image.fromarray(PICTURE[..., ::-1])
GREY = np.asarray(RGB.convert("L"))


def turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    RGB.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif.tobytes(), quality=95)


def jpeg(picture=RGB, **options):
    saved = BytesIO()
    picture.save(saved, "JPEG", **options)
    return saved.getvalue()


SAVERS = {
    **{f"plain.{end}": RGB.save for end in ("png", "bmp", "tif", "JPG", "JPEG", "webp", "HEIC")},
    **{f"plain.{end}": RGB.save for end in ("jfif", "avif", "HIF")},
    "no_ending": lambda path: RGB.save(path, "JPEG"),
    "no_end_marker.jpg": lambda path: path.write_bytes(jpeg()[:-2]),
    **{f"turned.{end}": turned for end in ("jpg", "webp", "heic", "avif", "png")},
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


@pytest.mark.parametrize("end", ["jpg", "png", "bmp", "tif", "webp", "heic", "avif"])
def test_a_cut_off_file_is_named_and_the_rest_still_run(cli, tmp_path, end):
    good, bad = tmp_path / f"good.{end}", tmp_path / f"bad.{end}"
    RGB.save(good)
    bad.write_bytes(good.read_bytes()[: good.stat().st_size * 2 // 3])
    result = cli("quality", bad, good, "--json")
    assert (result.status, result.rows[0]["status"], "brisque" in result.rows[1]) == (1, "error", True)
    assert result.err.splitlines() == [f"error: {result.rows[0]['message']}"]
    assert result.err.startswith(f"error: {bad}: ")


@pytest.mark.parametrize(
    "options", [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str
)
def test_a_jpeg_cut_anywhere_is_read_whole_or_not_at_all(tmp_path, options):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 24, 3), np.uint8))
    data, path = jpeg(noise, **options), tmp_path / "photo.jpg"
    path.write_bytes(data)
    clean, read_at = read_photo(path), []
    for length in range(len(data) - 400, len(data)):
        path.write_bytes(data[:length])
        try:
            assert np.array_equal(read_photo(path), clean), length
            read_at.append(len(data) - length)
        except InputError:
            pass
    assert read_at[-2:] == [2, 1]


@pytest.mark.parametrize(
    "spoilt",
    [
        jpeg()[: len(jpeg()) // 2] + b"\xff\xd9",
        jpeg()[: len(jpeg()) // 2].ljust(len(jpeg()), b"\0"),
        jpeg(progressive=True).rpartition(b"\xff\xda")[0],
    ],
    ids=["end marker added", "zeros after a power cut", "last scan lost"],
)
def test_a_jpeg_that_has_lost_pixels_but_would_decode_is_an_error(tmp_path, spoilt):
    (tmp_path / "photo.jpg").write_bytes(spoilt)
    with pytest.raises(InputError, match="cut off or damaged"):
        read_photo(tmp_path / "photo.jpg")


def test_no_picture_in_a_folder_is_skipped_silently(cli, tmp_path):
    folder, elsewhere = tmp_path / "photos", tmp_path / "elsewhere"
    folder.mkdir()
    elsewhere.mkdir()
    RGB.save(folder / "a.gif")
    RGB.save(elsewhere / "b.png")
    (folder / "linked").symlink_to(elsewhere)
    (elsewhere / "loop").symlink_to(folder)
    (folder / "notes.txt").write_text("BM is how a bitmap begins")
    assert find_photos([folder]) == [folder / "a.gif", folder / "linked/b.png"]
    assert "a.gif: not a JPEG" in cli("quality", folder).err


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


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("ending", ["png", "tif", "webp"])
def test_every_orientation_is_turned_as_pillow_turns_it(tmp_path, orientation, ending):
    pixels = np.random.default_rng(0).integers(256, size=(300, 400, 3), dtype=np.uint8)
    exif, path = Image.Exif(), tmp_path / f"photo.{ending}"
    exif[0x0112] = orientation
    Image.fromarray(pixels).save(path, exif=exif.tobytes(), lossless=True, method=0)
    assert (read_photo(path)[..., ::-1] == np.asarray(ImageOps.exif_transpose(Image.open(path)))).all()
