import json

from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.rigs.setup.file import PRACTICE_LEDGER, read_rig
from steel_inventory.rigs.setup.graph import rig_nodes
from support.fleet import Fleet
from support.simulated import SIM_AGV
from support.warehouse import Warehouse

CATALOGUE = """code,item,barcodes
INS-11,insulator,PIN-11KV
INS-22,insulator,PIN-22KV
BAND,brace_band,
"""


def test_a_misparked_agv_books_nothing_and_look_alikes_are_booked_by_their_tags(ros, taught_folder, tmp_path):
    site = Warehouse(Ledger(taught_folder / PRACTICE_LEDGER), CATALOGUE)
    # In truth A-02 holds 12 of the one kind of insulator, and B-01 holds 9 of the other.
    site.book("A-02,INS-11,12", "A-03,BAND,8", "B-01,INS-11,9", "B-02,BAND,48")
    site.take(ends=72)
    settings = read_rig(SIM_AGV).model_dump(mode="json", exclude_unset=True)
    settings["data_folder"] = str(taught_folder)
    del settings["counting"]
    settings["arm"]["stops_m"] = [0.3, 0.6, 0.9, 1.2]
    (tmp_path / "rig.yaml").write_text(json.dumps(settings))
    ros.nodes.start(rig_nodes(tmp_path / "rig.yaml"))
    fleet = Fleet(ros)

    # It is sent to B-01, and parks at the empty B-02, twice.
    for _ in range(2):
        misparked = fleet.sweep("B-01", ["misparked"])
        assert (misparked.status, misparked.count) == ("manual_check", -1)
        assert list(misparked.reason_codes) == ["wrong_place"]
        assert "B-01" in misparked.reasons[0] and "B-02" in misparked.reasons[0]
    assert {(line.quantity, line.final) for line in site.lines()} == {(None, False)}

    assert fleet.sweep("B-02", ["label_missing"]).status == "empty"
    assert [fleet.sweep(location).location_read for location in ("A-02", "B-01")] == ["A-02", "B-01"]
    lines = {(line.location, line.item): line for line in site.lines()}
    assert {place: (line.quantity, line.finding, line.final) for place, line in lines.items()} == {
        ("A-02", "INS-11"): (12, "agrees", True),
        ("A-03", "BAND"): (None, "not_seen", False),
        ("B-01", "INS-22"): (9, "wrong_item", False),
        ("B-01", "INS-11"): (None, "wrong_item", False),
        ("B-02", "BAND"): (0, "short", False),
    }
    assert not any(line.assumed for line in lines.values())
    assert [reason.cause.code for reason in lines["B-02", "BAND"].reasons] == ["no_label_read"]
