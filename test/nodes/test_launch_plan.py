import pytest

from steel_inventory.nodes.launch_plan import plan
from support.ros import ROOT


@pytest.mark.parametrize(
    ("arguments", "streams_pictures"),
    [({}, False), ({"one_process": "false"}, True), ({"rviz": "true"}, True), ({"record": "new_bag"}, True)],
)
def test_a_rig_listens_on_shared_memory_only_where_pictures_leave_its_process(arguments, streams_pictures):
    arguments = arguments | {"rig_file": str(ROOT / "config/gateway.yaml")}
    assert plan("gateway", arguments)["streams_pictures"] is streams_pictures
