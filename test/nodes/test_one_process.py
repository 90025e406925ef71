import psutil
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import GetParameters

from steel_inventory.msg import Classification, Outcome
from steel_inventory.rigs.setup.graph import NodeSpec, rig_nodes
from steel_inventory.srv import Grab, Inspect
from support.fleet import readiness
from support.station import stored

RIG = """
kind: gateway
gate: {max_brisque: 1000}
capture: {retries: 0}
cameras: [{name: left, source: {type: l515, serial: a1}}, {name: right, source: {type: l515, serial: a2}}]
"""


def test_a_crashed_driver_costs_only_its_view_and_every_node_keeps_its_names(l515s, ros, tmp_path):
    l515s.plug("a1")
    l515s.plug("a2")
    (tmp_path / "rig.yaml").write_text(RIG)
    diagnostics = ros.collect(DiagnosticArray, "/diagnostics")
    answers = ros.collect(Classification, "classifier/result")
    ros.nodes.start(rig_nodes(tmp_path / "rig.yaml", data_folder=tmp_path))
    ros.wait_for(lambda: readiness(diagnostics, "ready", "gateway"))
    (rig,) = (psutil.Process(each.pid) for each in ros.nodes.running.values())

    names = {"gateway", "left", "right", "classifier", "bar_counter"}
    ros.wait_for(lambda: names <= set(ros.probe.get_node_names()), "every node's name")
    assert (
        ros.call(GetParameters, "right/get_parameters", names=["source.serial"]).values[0].string_value
        == "a2"
    )
    grabbed = ros.call(Grab, "right/grab")
    assert (grabbed.outcome.code, grabbed.view.color.header.frame_id) == (
        Outcome.OK,
        "right_color_optical_frame",
    )

    def inspection_before_the_driver_is_back():
        rig.children()[0].kill()
        inspection = ros.call(Inspect, "gateway/inspect", direction="in").inspection
        return len(inspection.findings) < 2 and inspection

    missed = ros.wait_for(inspection_before_the_driver_is_back, "a missed view")
    assert (missed.status, len(missed.findings), "driver has died" in missed.reasons[0]) == (
        "manual_check",
        1,
        True,
    )
    ros.wait_for(lambda: len(ros.call(Inspect, "gateway/inspect", direction="in").inspection.findings) == 2)
    assert ros.wait_for(lambda: answers) and missed.id in [row["id"] for row in stored(tmp_path, "ledger.db")]

    drivers = rig.children()
    drivers[0].suspend()  # not even a driver that hangs may outlive the rig, and keep its camera
    rig.kill()
    ros.wait_for(lambda: not any(map(lives, drivers)), "the drivers to end")


def lives(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_unknown_node_is_refused(ros):
    ros.nodes.start([NodeSpec("rig", "rig", nodes=("camera",))])
    assert (ros.exit_status("rig"), "a camera is camera:NAME" in ros.log) == (1, True)
