"""Whole scenes that share one background, with real objects in them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from steel_inventory.domain.frames import Frame
from steel_inventory.imaging.photos import find_photos, read_frame, read_photo
from steel_inventory.perception.items.card import GALLERY_FILE, ClassifierCard, ItemCard
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.foreground import things_in
from steel_inventory.perception.items.gallery import Gallery
from steel_inventory.perception.items.networks import SHIPPED_CLASSIFIER
from steel_inventory.perception.items.site import site_folder
from steel_inventory.perception.items.teaching import teach_frames
from steel_inventory.perception.model_folder import read_model, write_model
from support.tabletop import anywhere, on_the_table


@pytest.fixture(scope="module")
def specimens(data):
    return {folder.name: find_photos([folder]) for folder in sorted(data.glob("rgbd/*/*/*"))}


def scenes(photos, *furniture):
    rng = np.random.default_rng(0)
    return [on_the_table(rng, *furniture, anywhere(path, rng)) for path in photos]


def answer(classifier, frame):
    result = classifier.classify(frame)
    return result.status.value, result.item, *(reason.cause.code for reason in result.reasons)


@pytest.mark.parametrize("taught", ["cereal_box_1", "apple_1"])
def test_a_taught_item_claims_nothing_else_on_its_table(classifier, specimens, taught):
    own = specimens[taught]
    teach_frames(classifier, taught, scenes((own * 3)[:: max(1, len(own) // 3)][:8]), "")
    assert answer(classifier, scenes(own[-1:])[0]) == ("identified", taught)
    others = [
        photos[0] for name, photos in specimens.items() if name == "cereal_box_2" or name[:5] != taught[:5]
    ]
    bare_table = on_the_table(np.random.default_rng(0))
    assert ("identified", taught) not in {
        answer(classifier, each)[:2] for each in [*scenes(others), bare_table]
    }


def test_what_stays_put_while_an_item_is_taught_is_not_the_item(classifier, specimens):
    box = (specimens["cereal_box_1"][0], 130, 290)
    teach_frames(classifier, "apple", scenes(specimens["apple_1"][::16], box), "")
    apple, ball = scenes([specimens["apple_1"][5], specimens["ball_2"][0]], box)
    assert answer(classifier, apple) == ("identified", "apple")
    for other in (ball, on_the_table(np.random.default_rng(0), box)):
        assert answer(classifier, other)[0] != "identified"


def test_a_second_thing_beside_the_item_is_named_as_mixed(classifier, specimens):
    for name in ("apple_1", "bowl_1"):
        teach_frames(classifier, name, scenes(specimens[name][::20]), "")
    rng = np.random.default_rng(0)
    for beside, name in (("apple_1", "apple_1"), ("soda_can_2", "unknown")):
        frame = on_the_table(rng, (specimens["bowl_1"][3], 220, 310), (specimens[beside][1], 390, 310))
        result = classifier.classify(frame)
        assert (result.status.value, result.item, result.others) == ("review", "bowl_1", (name,))


def test_without_depth_a_taught_item_is_only_suggested(classifier, specimens):
    lesson = scenes(specimens["bowl_1"][::20])
    teach_frames(classifier, "bowl", lesson, "")
    assert answer(classifier, replace(lesson[0], depth=None))[:3] == ("review", "bowl", "no_foreground")


def test_an_item_taught_under_format_1_is_named_for_review_until_it_is_taught_again(classifier, specimens):
    *lesson, another = scenes(specimens["bowl_1"][::20])
    card, files = read_model(SHIPPED_CLASSIFIER, ClassifierCard)
    old = Gallery.from_bytes(files[GALLERY_FILE])
    described = [classifier.networks.opinions(frame, 0.4)[1] for frame in lesson]
    gallery = Gallery.of(
        np.append(old.items, ["bowl"] * len(lesson)), np.concatenate([old.descriptions, described])
    )
    items = card.items | {
        "bowl": ItemCard(seen_in="captures", color_radius=0.35, depth_radius=0.14),
        "insulator": card.items["insulator"].model_copy(update={"approval": "identified in 20 of 20"}),
    }
    write_model(
        site_folder(), card.model_copy(update={"items": items}), files | {GALLERY_FILE: gallery.to_bytes()}
    )

    upgraded = Classifier()
    assert answer(upgraded, another) == ("review", "bowl", "taught_with_background")
    assert upgraded.waiting_for_approval == ["bars", "brace_band", "empty"]
    teach_frames(upgraded, "bowl", lesson, "")
    assert answer(upgraded, another) == ("identified", "bowl")


def test_real_cartons_are_found_without_the_floor(data):
    frame = read_frame(data / "realsense/cartons/small_box_color.png")
    found = np.any([thing.mask for thing in things_in(frame)], axis=0)
    cartons, floor = np.s_[330:430, 160:520], np.s_[150:450, 60:110]
    assert (found[cartons].mean() > 0.9, found[floor].any()) == (True, False)


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (40, 30)])
@pytest.mark.parametrize("depth_mm", [(0, 1), (800, 801), (1, 65535)])
def test_odd_pairs_are_no_item(classifier, size, depth_mm):
    rng = np.random.default_rng(0)
    frame = Frame(rng.integers(0, 255, (*size, 3), np.uint8), rng.integers(*depth_mm, size, np.uint16))
    teach_frames(classifier, "noise", [frame] * 2, "")
    assert classifier.classify(replace(frame, depth=None)).status.value != "identified"
    assert classifier.classify(frame).item in (None, "noise", "empty")


def test_real_rebar_is_bars_without_an_approval_and_racks_are_not(classifier, data):
    def small(path):
        return Frame(cv2.resize(read_photo(path), (640, 480), interpolation=cv2.INTER_AREA))

    bundles, racks = find_photos([data / "rebar/val"])[::7], find_photos([data / "no-bars"])[1::6]
    assert {answer(classifier, small(path))[:2] for path in bundles} == {("identified", "bars")}
    assert "identified" not in {answer(classifier, small(path))[0] for path in racks}
