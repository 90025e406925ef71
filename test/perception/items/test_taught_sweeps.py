import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.poses import pose_from
from steel_inventory.imaging.photos import read_photo
from steel_inventory.imaging.sweep_folder import write_sweep
from steel_inventory.perception.items.classifier import Classifier
from steel_inventory.perception.items.site import Site
from steel_inventory.perception.items.teaching import teach_frames, teach_sweep
from steel_inventory.perception.items.vote import VoteSettings
from steel_inventory.perception.loads import LoadReader
from steel_inventory.perception.pieces.counter import PieceCounter
from steel_inventory.simulation.loads.furniture import Body
from steel_inventory.simulation.loads.piece import make_piece
from steel_inventory.simulation.loads.scene import make_scene
from steel_inventory.simulation.loads.solids import transformed
from steel_inventory.simulation.shelves import piece_of
from support.stock_items import PIECES, sweep_of, swept


def teach(classifier, name, shown, pieces=5, **options):
    return teach_sweep(classifier, name, shown[0], pieces, load=shown[1], **options)


def answer(classifier, shown):
    result = classifier.identify(*shown)
    return result.status.value, result.item, *(reason.cause.code for reason in result.reasons)


def test_five_pieces_apart_teach_the_item_in_a_layer_and_in_a_heap(classifier):
    for name in PIECES:
        teach(classifier, name, swept(name))
    for name, kind, count in (("brick", "layer", 12), ("nut", "heap", 40), ("long brick", "apart", 3)):
        assert answer(classifier, swept(name, kind, count, seed=1)) == ("identified", name)


@pytest.mark.parametrize("other", ["long brick", "red brick", "nut"])
def test_another_size_colour_or_shape_on_the_same_pallet_is_not_the_item(classifier, other):
    teach(classifier, "brick", swept("brick"))
    assert answer(classifier, swept(other))[0] != "identified"


def test_two_cartons_teach_a_tight_stack_of_them_but_not_of_taller_ones(classifier):
    carton, taller = piece_of("carton"), make_piece(5, "carton", 0.3, piece_of("carton").finish)
    teach(classifier, "carton", (sweep_of(make_scene(0, "apart", carton, 2)), None), 2)
    assert answer(classifier, (sweep_of(make_scene(7, "stack", carton, 26)),)) == ("identified", "carton")
    assert answer(classifier, (sweep_of(make_scene(7, "stack", taller, 14)),))[0] != "identified"


def test_the_networks_alone_make_no_swept_pieces_sure(classifier):
    knuckles = sweep_of(make_scene(64, "layer", make_piece(500_064, "knuckle"), 10))
    assert answer(classifier, (knuckles,))[0] != "identified"


def test_two_items_that_look_the_same_go_to_review(classifier):
    teach(classifier, "brick", swept("brick"))
    teach(classifier, "twin", swept("brick", seed=2))
    assert answer(classifier, swept("brick", "layer", 12, seed=1))[::2] == ("review", "looks_alike")


@pytest.mark.parametrize(("taught", "others"), [(["brick", "nut"], {"nut"}), (["brick"], {"unknown"})])
def test_two_items_on_one_pallet_are_named_as_mixed(classifier, taught, others):
    for name in taught:
        teach(classifier, name, swept(name))
    bodies = []
    for name, x_m in (("brick", -0.35), ("nut", 0.35)):
        piece = PIECES[name]
        for y_m in (-0.25, 0, 0.25):
            pose = pose_from((x_m, y_m, 0.165 + piece.size_m[2] / 2))
            bodies.append(Body(transformed(piece.triangles, pose), piece.finish))
    bare = make_scene(0, "empty")
    result = classifier.identify(sweep_of(replace(bare, bodies=(*bare.bodies, *bodies))))
    assert (result.status.value, {result.item, *result.others}) == ("review", {"brick", *others})


def test_a_simulated_reference_neither_books_nor_counts_a_real_load(classifier):
    teach(classifier, "brick", swept("brick"))
    real = swept("brick", "layer", 12, seed=1, real=True)
    assert answer(classifier, real) == ("review", "brick", "not_approved")
    assert [len(classifier.site.piece_references("brick", simulated)) for simulated in (True, False)] == [
        1,
        0,
    ]

    first, *others = real[0].frames
    partly_drawn = replace(real[0], frames=(replace(first, simulated=True), *others))
    assert LoadReader(classifier, PieceCounter.load()).read(partly_drawn).pieces.count is None

    teach(classifier, "brick", real, 12, confirmed=True)
    assert answer(classifier, swept("brick", real=True)) == ("identified", "brick")
    assert [each.pieces for each in classifier.site.piece_references("brick", simulated=False)] == [12]


def test_a_real_location_is_surely_empty_only_after_a_person_has_seen_one(classifier):
    empty = swept(None, "empty", 0, real=True)
    assert answer(classifier, swept(None, "empty", 0)) == ("identified", "empty")
    assert answer(classifier, empty) == ("review", "empty", "empty_not_confirmed")
    with pytest.raises(InputError, match="something lies in this location"):
        teach(classifier, "empty", swept("brick"), None)
    teach(classifier, "empty", empty, 0, confirmed=True)
    assert answer(classifier, empty) == ("identified", "empty")
    assert answer(classifier, swept("brick", real=True))[:2] != ("identified", "empty")


def test_a_slip_to_the_wrong_item_spoils_neither_item(classifier):
    teach(classifier, "brick", swept("brick"))
    slip = teach(classifier, "brick", swept("nut"), confirmed=True, source="record 1")
    nuts = swept("nut", "heap", 40, seed=1)
    assert answer(classifier, nuts) == ("review", "brick", "lone_reference")
    assert slip not in classifier.site.counted("brick", simulated=True)
    teach(classifier, "nut", swept("nut", seed=2))
    assert answer(classifier, nuts) == ("identified", "nut")

    corrected = teach(classifier, "nut", swept("nut"), confirmed=True, source="record 1")
    assert classifier.site.references(source="record 1") == [corrected]
    assert corrected in classifier.site.counted("nut", simulated=True)


def test_a_running_classifier_follows_what_the_command_line_teaches_and_takes_back(classifier, cli, tmp_path):
    write_sweep(tmp_path / "five", swept("brick")[0])
    pallet, untaught = swept("brick", "layer", 12, seed=1), classifier.model_hash
    assert "needs a sweep folder" in cli("teach", "brick", tmp_path, "--pieces", 5).err
    assert "from 1 to" in cli("teach", "brick", tmp_path / "five", "--pieces", 0).err
    assert cli("teach", "Ziegel 1/2", tmp_path / "five", "--pieces", 5, "--by", "ana").status == 0
    assert (answer(classifier, pallet), classifier.model_hash != untaught) == (
        ("identified", "Ziegel 1/2"),
        True,
    )

    assert cli("classify", tmp_path / "five/sweep.json", "--json").rows[0]["item"] == "Ziegel 1/2"
    (row,) = cli("references", "list", "--json").rows
    assert (row["item"], row["pieces"], row["by"], row["state"]) == ("Ziegel 1/2", 5, "ana", "in use")
    assert cli("references", "show", row["id"], "--out", tmp_path).status == 0
    assert np.std(read_photo(tmp_path / f"reference_{row['id']}.jpg")) > 10
    assert cli("references", "take-back", row["id"], "--by", "ben").status == 0
    assert (answer(classifier, pallet)[1] != "Ziegel 1/2", classifier.model_hash) == (True, untaught)
    assert cli("references", "list", "--all", "--json").rows[0]["state"] == "taken back by ben"
    assert "no reference" in cli("references", "take-back", row["id"]).err


def test_references_outlive_the_networks_that_described_them(classifier, tmp_path):
    teach(classifier, "brick", swept("brick"))
    assert [path.name for path in classifier.site.folder.iterdir()] == ["site.db"]
    copy = shutil.copytree(classifier.site.folder, tmp_path / "another rig")
    with closing(sqlite3.connect(copy / "site.db")) as connection, connection:
        connection.execute("UPDATE summary SET described_by = 'older networks', bytes = x'00'")
        connection.execute("DELETE FROM content WHERE name LIKE '%described'")
    upgraded = Classifier(vote=VoteSettings(site=copy))
    assert answer(upgraded, swept("brick", "layer", 12, seed=1)) == ("identified", "brick")


def test_a_damaged_site_file_is_refused_by_name(tmp_path):
    (tmp_path / "site.db").write_text("not a database, and longer than a header would be" * 10)
    with pytest.raises(InputError, match=r"site\.db: file is not a database"):
        Site(tmp_path).references()


def test_plain_pairs_of_a_heap_do_not_teach_its_crate_or_its_neighbours(classifier):
    def pairs(name):
        return [replace(frame, pose=None) for frame in swept(name, "heap", 20, seed=3)[0].frames]

    teach_frames(classifier, "brick", pairs("brick"), "")
    others = [classifier.classify(frame) for frame in pairs("red brick")]
    assert ("identified", "brick") not in {(each.status.value, each.item) for each in others}
