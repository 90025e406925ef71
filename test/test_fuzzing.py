"""Whatever a parser of ours is given, it reads it or refuses it by name, within a cap on time and memory."""

import json
import struct
from contextlib import closing

import cv2
import numpy as np
import pytest
import zstandard
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mcap.writer import CompressionType
from ruamel.yaml import YAML

from steel_inventory.devices.bag import BagCamera
from steel_inventory.devices.image_messages import color_from, depth_from
from steel_inventory.devices.rvl import decode_rvl
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.gs1 import gtin_in, serial_in
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.site_clock import SiteClock
from steel_inventory.imaging.photos import read_photo
from steel_inventory.imaging.sweep_folder import Sweep, read_sweep, sweep_files
from steel_inventory.learning.evaluation.coco import read_coco
from steel_inventory.ledger.catalogue import Article
from steel_inventory.ledger.importing.book_reader import read_book
from steel_inventory.ledger.importing.catalogue_reader import read_catalogue
from steel_inventory.ledger.importing.location_reader import read_locations
from steel_inventory.rigs.setup.file import read_rig
from support import bags
from support.fuzzing import MEGABYTES, OverTheCap, damaged, read_or_refused, with_an_odd_value
from support.simulated import SIM_AGV
from support.warehouse import CATALOGUE
from support.workbooks import workbook

RNG = np.random.default_rng(0)
COLOR = RNG.integers(0, 255, (9, 16, 3), np.uint8)
DEPTH = (RNG.integers(500, 900, (9, 16)) * (RNG.random((9, 16)) > 0.3)).astype(np.uint16)
SWEEP = dict(
    sweep_files(Sweep((1, 1, 1), (Frame(COLOR, DEPTH, l515_lens(16), name="down", pose=np.eye(4)),)))
)
JPEGS = [cv2.imencode(".jpg", COLOR, [cv2.IMWRITE_JPEG_PROGRESSIVE, way])[1].tobytes() for way in (0, 1)]
TEXT = [
    b'"',
    b";",
    b"\n",
    b",",
    b"\t",
    b"-",
    b"1e999999999",
    b"9" * 5000,
    b"NaN",
    b"\xff\xfe",
    "²٣".encode(),
    b"0",
]
BOOK = 'location,item,quantity,unit\nA-1,R12,"1,250",pcs\nA-2,R12,0.74,t\nTotal,,,\n'
ARTICLES = {"R12": Article("R12", "bars", length_m=12, kg_per_piece=7.4)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzzing")
    for name, content in SWEEP.items():
        (folder / name).write_bytes(content)
    return folder


def saved(path, content):
    path.write_bytes(content)
    return path


def test_the_cap_notices_a_parser_that_takes_too_much_memory():
    with pytest.raises(OverTheCap), read_or_refused():
        try:
            bytearray(2 * MEGABYTES * 2**20)
        except MemoryError as error:
            raise InputError("damaged") from error


@settings(max_examples=300)
@example(struct.pack("<2I", 9999, 9999) + bags.rvl(DEPTH)[8:])
@given(damaged(bags.rvl(DEPTH)))
def test_rvl(content):
    with read_or_refused():
        assert decode_rvl(np.frombuffer(content, np.uint8)).shape[::-1] == struct.unpack_from("<2I", content)


def test_rvl_whose_runs_overshoot_the_picture_is_refused():
    with pytest.raises(InputError, match="damaged"):
        decode_rvl(np.frombuffer(struct.pack("<2I", 2, 2) + bags.rvl(np.zeros((3, 3), int))[8:], np.uint8))


@example(JPEGS[0].replace(struct.pack(">BHH", 8, 9, 16), struct.pack(">BHH", 8, 30_000, 30_000)))
@given(st.one_of(*map(damaged, JPEGS), damaged(bags.png(COLOR))))
def test_compressed_colour_messages(content):
    with read_or_refused():
        assert color_from(bags.compressed("rgb8; jpeg compressed bgr8", content)).shape[2] == 3


@given(st.sampled_from(["16UC1; compressedDepth", "32FC1; compressedDepth", "32FC1; png"]), st.data())
def test_compressed_depth_messages(form, data):
    content = data.draw(damaged(bags.depth_message(DEPTH, form, 0)[1].data.tobytes()))
    with read_or_refused():
        assert depth_from(bags.compressed(form, content)).dtype == np.uint16


sides = st.sampled_from([0, 1, 2, 3, 9, 16, 48, 144, 2**32 - 1])


@settings(max_examples=300)
@given(
    st.sampled_from(["bgr8", "mono16", "yuyv", "nv12", "bayer_rggb8", "32FC1", "8UC99", ""]),
    sides,
    sides,
    sides,
)
def test_raw_image_messages(encoding, width, height, step):
    message = bags.raw(COLOR, encoding)
    message.width, message.height, message.step = width, height, step
    for read in (color_from, depth_from):
        with read_or_refused():
            assert read(message).shape[:2] == (height, width)


def frames_of(path):
    with closing(BagCamera(path)) as camera:
        return [camera.grab(0) for _ in range(min(camera.frames, 2))]


@settings(max_examples=60)
@pytest.mark.parametrize("compression", [CompressionType.NONE, CompressionType.ZSTD])
@given(st.booleans(), st.data())
def test_mcap_files(folder, compression, is_cut, data):
    messages = bags.camera_messages([(COLOR, DEPTH)] * 2)
    whole = bags.write_mcap(folder / "whole.mcap", messages, compression=compression).read_bytes()
    path = saved(folder / "damaged.mcap", data.draw(damaged(whole[:-20] if is_cut else whole)))
    with read_or_refused():
        assert all(frame.color.shape == COLOR.shape for frame in frames_of(path))


def test_a_cut_mcap_file_whose_chunk_unpacks_without_end_is_refused(folder):
    packer, zeros = zstandard.ZstdCompressor(level=1).compressobj(), bytes(2**24)
    packed = b"".join(packer.compress(zeros) for _ in range(64)) + packer.flush()
    chunk = struct.pack("<16xQII4sQ", 100, 0, 4, b"zstd", len(packed)) + packed
    content = b"\x89MCAP0\r\n" + struct.pack("<BQ", 6, len(chunk)) + chunk
    with read_or_refused():
        pytest.fail(f"read {frames_of(saved(folder / 'bomb.mcap', content))}")


def test_a_cut_mcap_file_whose_record_claims_a_gigabyte_is_refused(folder):
    content = b"\x89MCAP0\r\n" + struct.pack("<BQ", 5, 2**30) + b"short"
    with read_or_refused():
        pytest.fail(f"read {frames_of(saved(folder / 'claim.mcap', content))}")


@settings(max_examples=200)
@given(st.one_of(*map(damaged, JPEGS)))
def test_jpeg_files(folder, content):
    with read_or_refused():
        assert read_photo(saved(folder / "photo.jpg", content)).shape[2] == 3


@settings(max_examples=300)
@given(with_an_odd_value(json.loads(SWEEP["sweep.json"])) | damaged(SWEEP["sweep.json"], TEXT))
def test_sweep_json(folder, content):
    with read_or_refused():
        for frame in read_sweep(saved(folder / "sweep.json", content)).frames:
            assert np.isfinite(frame.pose).all() and np.isfinite(frame.intrinsics.rays(*frame.size)).all()


COCO = {
    "images": [{"id": 1, "file_name": "down_0_color.jpg", "width": 16, "height": 9}],
    "categories": [{"id": 1, "name": "round"}],
    "annotations": [{"image_id": 1, "category_id": 1, "bbox": [1, 1, 4, 4]}],
}


@settings(max_examples=200)
@example(b"[" * 100_000)
@example(json.dumps(COCO).replace("[1, 1,", "[1e308, 1,").encode())
@given(with_an_odd_value(COCO))
def test_coco_labels(folder, content):
    with read_or_refused():
        assert all(np.isfinite(each.bars).all() for each in read_coco(saved(folder / "coco.json", content)))


@given(with_an_odd_value(YAML(typ="safe").load(SIM_AGV)) | damaged(SIM_AGV.read_bytes(), TEXT))
def test_rig_files(folder, content):
    with read_or_refused():
        assert read_rig(saved(folder / "rig.yaml", content)).name


@settings(max_examples=200)
@given(damaged(BOOK.encode(), TEXT) | damaged(workbook([["location", "item", "quantity"], ["A", "R12", 5]])))
def test_books(content):
    with read_or_refused():
        assert all(type(line.quantity) is int for line in read_book(content, ARTICLES, {}).lines)


@given(damaged(CATALOGUE.encode(), TEXT))
def test_catalogues(content):
    with read_or_refused():
        assert all(article.code for article in read_catalogue(content, {}).articles)


@given(damaged(b"location,zone,x_m,y_m\nA-1,A,1.5,2\nA-2,A,3,2\n", TEXT))
def test_location_lists(content):
    with read_or_refused():
        assert all(location.name for location in read_locations(content, {}).locations)


@settings(max_examples=200)
@given(damaged(b"(01)09506000134352(21)A7(17)271231(3103)000189", [b"(", b")", b"(00)", b"99", b"(8008)"]))
def test_gs1_texts(content):
    text = content.decode("latin-1")
    with read_or_refused():
        assert len(gtin_in(text) or "0" * 14) == 14 and (serial_in(text) or "(0").startswith("(0")


@given(damaged(b"2027-01-31 17:00+01:00", [b"9999", b"0001", b"0000", b"-23:59", b"Z", b"T"]))
def test_typed_times(content):
    with read_or_refused():
        assert 0 <= SiteClock().past_moment(content.decode("latin-1")) < 2**63
