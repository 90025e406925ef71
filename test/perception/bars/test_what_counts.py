"""Stacks behind, reflections, blur, covers and very large photos."""

import cv2
import numpy as np
import pytest

from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.reasons.bars import BarReason
from steel_inventory.domain.reasons.base import has
from steel_inventory.imaging.resizing import rescale
from support.pictures import bundle


def reflected(picture, labels, brightness, blur_px):
    floor = int((labels[:, 1] + labels[:, 2] / 2).max())
    mirrored = cv2.GaussianBlur(picture[:floor][::-1], (0, 0), blur_px)
    return np.vstack([picture[:floor], cv2.convertScaleAbs(mirrored, alpha=brightness, beta=15)])


@pytest.mark.parametrize(("shape", "brightness", "blur_px"), [("round", 0.85, 0.6), ("round_tube", 0.5, 2)])
def test_a_wet_floors_reflection_is_not_in_the_count(counter, shape, brightness, blur_px):
    picture, labels = bundle(shape=shape)
    result = counter.count(Frame(reflected(picture, labels, brightness, blur_px)))
    assert result.count == len(labels)
    assert [each.in_count for each in result.bundles] == [True, False]


def test_a_neat_stack_with_its_lower_half_in_shadow_is_no_reflection(counter):
    picture, labels = bundle(64, 44, "square", size=(800, 640))
    shaded = np.vstack([picture[:320], cv2.convertScaleAbs(picture[320:], alpha=0.6)])
    assert counter.count(Frame(shaded)).count == len(labels)


def test_a_stack_behind_is_listed_but_not_counted(counter):
    (front, labels), (far, _) = bundle(size=(900, 700), bar_px=56), bundle(60, 40, seed=5)
    photo, behind = front.copy(), rescale(far[:, 260:], 0.5)
    photo[: len(behind), : behind.shape[1]] = behind
    result = counter.count(Frame(photo))
    assert result.count == len(labels) < len(result.bars) - 20
    assert [each.in_count for each in result.bundles] == [True, False]


@pytest.mark.parametrize("blur_px", [7, 11])
def test_a_blurred_second_bundle_is_a_doubt(counter, blur_px):
    blurred = cv2.GaussianBlur(bundle(seed=5)[0], (0, 0), blur_px)
    assert counter.count(Frame(np.hstack([bundle()[0], blurred]))).status == "review"


@pytest.mark.parametrize("cover", ["tag", "hand"])
def test_a_cover_is_marked_where_it_is(counter, cover):
    picture, labels = bundle()
    photo, (x, y) = picture.copy(), labels[:, :2].mean(axis=0).astype(int).tolist()
    if cover == "tag":
        cv2.rectangle(photo, (x - 60, y - 36), (x + 60, y + 36), (235, 240, 240), -1)
        cv2.putText(photo, "B500B", (x - 50, y + 8), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (30, 30, 30), 2)
    else:
        cv2.ellipse(photo, (x, y), (70, 45), 30, 0, 360, (120, 150, 205), -1)
    result = counter.count(Frame(photo))
    assert result.status == "review" and has(result.reasons, BarReason.ENDS_COVERED)
    distances = [np.hypot(place.x - x, place.y - y) for place in result.suspects if place.covered]
    assert distances and max(distances) < 75


@pytest.mark.parametrize(("rows", "columns"), [(5, 8), (1, 24)], ids=["5200 bars", "panorama"])
def test_a_very_large_photo_is_counted_whole(counter, rows, columns):
    picture, labels = bundle(130, 24, size=(420, 400))
    result = counter.count(Frame(np.tile(picture, (rows, columns, 1))))
    assert result.count == pytest.approx(rows * columns * len(labels), rel=0.002)


def test_past_the_limit_a_photo_is_refused(counter):
    with pytest.raises(InputError, match="more than 100,000 ends"):
        counter.count(Frame(np.zeros((3000, 4000, 3), np.uint8)), CountingArea(bar_size_px=10))
