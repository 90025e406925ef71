from steel_inventory.rigs.setup.graph import rig_nodes

RIG = """
kind: gateway
cameras: [{name: top, source: {type: simulated}}, {name: side, source: {type: topics, color_topic: rs/color}}]
"""


def test_only_the_simulator_and_cameras_on_topics_run_apart(tmp_path):
    (rig_file := tmp_path / "rig.yaml").write_text(RIG)
    assert [(each.name, each.nodes) for each in rig_nodes(rig_file)] == [
        ("gateway", ("gateway", "camera:top", "classifier", "bar_counter")),
        ("side", ()),
        ("simulator", ()),
    ]
    assert [each.nodes for each in rig_nodes(rig_file, one_process=False)] == [()] * 6
