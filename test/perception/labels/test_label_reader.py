import cv2
import numpy as np
import pytest
import zxingcpp

from steel_inventory.domain.bars import Bar, BarCount, Bundle, Region
from steel_inventory.domain.gs1 import gtin_in, serial_in
from steel_inventory.domain.labels import Label
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.status import Status
from steel_inventory.imaging.photos import read_photo
from steel_inventory.imaging.resizing import resize
from steel_inventory.learning.labels.trials import KINDS, trial
from steel_inventory.perception.labels.bundle_tags import with_tags
from steel_inventory.perception.labels.evidence import Reading, believed
from steel_inventory.perception.labels.printing import HEIGHT_MM
from steel_inventory.perception.labels.reader import read_labels
from steel_inventory.simulation.labels import location_label
from support.barcodes import SSCC, barcode, photo_of, stuck_on
from support.pictures import bundle, noisy

GREY = np.full((640, 640, 3), 110, np.uint8)


def texts(photo, **options):
    return [label.text for label in read_labels(photo, **options)]


@pytest.mark.parametrize("degrees", [0, 40, 205])
@pytest.mark.parametrize(
    ("kind", "text", "name"),
    [
        ("Code128", SSCC, "Code 128"),
        ("Code39", "A-01-3", "Code 39"),
        ("EAN13", "9780201379624", "EAN-13"),
        ("EAN8", "96385074", "EAN-8"),
        ("ITF", "12345678901231", "ITF"),
        ("QRCode", "Ø12 钢筋 <b>", "QR Code"),
        ("DataMatrix", "(01)09780201379624(21)77", "Data Matrix"),
        ("PDF417", "heat 18240980611", "PDF417"),
    ],
)
def test_every_format_at_any_turn(kind, text, name, degrees):
    photo = stuck_on(GREY, barcode(text, kind, 3), 330, 310, degrees)
    for shown in (photo, 255 - photo):
        (label,) = read_labels(shown)
        assert (label.text, label.format) == (text, name)
        assert np.linalg.norm(label.centre - (330, 310)) < 25


def test_two_labels_with_one_text_are_two():
    assert sorted(texts(photo_of("same", "other", "same"))) == ["other", "same", "same"]


def test_it_reads_far_more_hard_labels_than_one_call_and_none_falsely():
    random, background = np.random.default_rng(3), bundle(size=(800, 600))[0]
    present = by_one_call = by_us = 0
    for kind in KINDS * 2:
        made = trial(background, kind, random)
        truth, read = {code.text for code in made.codes}, set(texts(made.photo))
        assert read <= truth
        present, by_us = present + len(truth), by_us + len(read)
        by_one_call += len(truth & {symbol.text for symbol in zxingcpp.read_barcodes(made.photo)})
    assert by_us >= 0.8 * present > 1.1 * by_one_call


def test_an_itf_code_that_the_pictures_edge_cuts_is_not_read_as_a_shorter_one():
    picture = barcode("1234561234", "ITF", 3)
    cuts = [np.ascontiguousarray(picture[:, :width]) for width in range(200, 290, 3)]
    assert {text for cut in cuts for text in texts(cut)} == set()


def test_a_reading_needs_witnesses_and_no_serious_rival():
    def reading(text, name, bands, treatments, scans):
        return Reading(
            Label(text, name, ((50, 50), (250, 50), (250, 90), (50, 90))), bands, treatments, scans
        )

    def accepted(*readings):
        return [label.text for label in believed(readings, [], (640, 480))]

    right = reading("1132930689877", "EAN-13", 5, 3, 12)
    assert (
        accepted(right) == accepted(right, reading("1132930689211", "EAN-13", 1, 1, 1)) == [right.label.text]
    )
    assert accepted(right, reading("1132930689211", "EAN-13", 3, 2, 5)) == []
    assert accepted(reading("1132930689877", "EAN-13", 9, 1, 9)) == []
    assert accepted(reading("BN-17", "Code 128", 1, 2, 2)) == ["BN-17"]
    assert accepted(reading("123456", "ITF", 9, 9, 50)) == [], "the finder saw no barcode there"


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3), (40, 40)])
def test_odd_pictures_have_no_labels(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert texts(noise) == texts(noise, quickly=True, halved=True) == texts(noise * 0) == []


def test_real_tags_and_real_photos_without_any(data):
    assert "018240980611" in texts(read_photo(data / "rebar/train/7EBD1524.jpg"))  # as printed beneath it
    assert texts(read_photo(data / "rebar/train/C7915946.jpg"))[0].endswith("bh=403422686849")
    assert [
        text for path in sorted(data.glob("no-bars/*.jpg"))[::5] for text in texts(read_photo(path))
    ] == []


def test_the_command(cli, tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), photo_of("\x1b[2Jred"))
    cv2.imwrite(str(tmp_path / "b.png"), photo_of())
    (tmp_path / "c.jpg").write_text("no picture")
    result = cli("labels", tmp_path, "--json")
    labelled, bare, broken = result.rows
    assert (result.status, bare["labels"], broken["status"]) == (1, [], "error")
    assert labelled.keys() == {"file", "labels", "seconds"}
    assert labelled["labels"][0].keys() == {"text", "format", "corners"}
    assert np.shape(labelled["labels"][0]["corners"]) == (4, 2)
    plainly = cli("labels", tmp_path / "a.png").out
    assert "[2Jred" in plainly and "\x1b" not in plainly


@pytest.mark.parametrize(
    ("text", "gtin", "serial"),
    [
        ("9780201379624", "09780201379624", None),
        ("9780201379625", None, None),
        (SSCC, None, SSCC),
        ("00106141411234567897", None, SSCC),
        ("(00)106141411234567890", None, None),
        (f"{SSCC}(02)09780201379624(37)48", "09780201379624", SSCC),
        ("(01)09780201379624(10)HEAT7(21)5", "09780201379624", "(01)09780201379624(21)5"),
        ("(01)09780201379624(10)HEAT7", "09780201379624", None),
        *((odd, None, None) for odd in ("", "(", "(none)", "(01)", "(99999)1", "²²²²²²²²", "BN-17")),
    ],
)
def test_gs1(text, gtin, serial):
    assert (gtin_in(text), serial_in(text)) == (gtin, serial)


def test_a_tag_belongs_to_the_bundle_that_it_hangs_on():
    bars = [
        Bar(left + 40 * x, 100 + 40 * y, 40, 1, False, number)
        for number, left in enumerate((100, 500))
        for x in range(5)
        for y in range(5)
    ]
    bundles = tuple(Bundle(25, "round", Region(left, 80, 200, 200)) for left in (80, 480))
    count = BarCount(Status.COUNTED, (), "round", tuple(bars), (), "", bundles)
    places = {
        "left": (180, 180),
        "below right": (600, 360),
        "between": (380, 180),
        "far": (180, 900),
        "LOC:A": (180, 200),
    }
    labels = [
        Label.at(np.array([(0, 0), (20, 0), (20, 20), (0, 20)]) + at - 10, text, "QR Code")
        for text, at in places.items()
    ]
    assert [each.labels for each in with_tags(count, labels).bundles] == [("left",), ("below right",)]


@pytest.mark.parametrize("degrees", [0, 15, 50])
def test_a_rig_reads_a_printed_label_at_its_stated_range(degrees):
    code = cv2.cvtColor(location_label("Hall2-a-17"), cv2.COLOR_BGR2GRAY)
    side_px = round(HEIGHT_MM / 1500 * l515_lens(1920).fx)
    photo = stuck_on(resize(bundle()[0], 1920, 1080), resize(code, side_px, side_px), 900, 950, degrees)
    assert texts(noisy(cv2.GaussianBlur(photo, (0, 0), 0.6)), quickly=True) == ["LOC:Hall2-a-17"]
