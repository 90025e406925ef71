import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.domain.reasons.base import sentences
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.learning.evaluation.captures import list_captures
from steel_inventory.rigs.manual import ManualRig
from support.station import Models, station, stored

PLAN = [["front", "down"], ["down"]]


def test_a_failed_stop_is_taken_again_and_pairs_are_saved_for_training(tmp_path):
    light = {"grey": 130}
    rig = ManualRig(
        station(tmp_path / "records", Models(), grey=lambda _: light["grey"]), PLAN, tmp_path / "pairs"
    )
    assert rig.step("A-1", "hook M16").stops_done == 1
    light["grey"] = 10
    failed = rig.step()
    assert (failed.stops_done, "too dark" in failed.problems[0].sentence) == (1, True)
    with pytest.raises(InputError, match="A-1 is not finished"):
        rig.step("A-2")
    light["grey"] = 130
    assert rig.step().inspection.status == "identified"

    rig.step("A-2", "hook M16")
    assert sentences(rig.cancel(RigReason.CANCELLED()).reasons) == [
        "cancelled",
        "it ended after 1 of 2 stops",
    ]
    captures = list_captures(tmp_path / "pairs")
    assert ([c.item for c in captures], len({c.scene for c in captures})) == (["hook M16"] * 5, 2)
    assert [row["status"] for row in stored(tmp_path / "records")] == ["identified", "manual_check"]


@pytest.mark.parametrize(("location", "item"), [("", ""), ("A-1", "../up"), ("A-1", "a/b")])
def test_a_place_needs_a_name_and_an_item_must_be_a_folder_name(tmp_path, location, item):
    with pytest.raises(InputError):
        ManualRig(station(tmp_path, Models()), PLAN, tmp_path / "pairs").step(location, item)
    assert not list(tmp_path.glob("open/*"))
