import json
from collections import Counter
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.reasons.codes import every_cause
from steel_inventory.domain.reasons.rigs import RigReason
from steel_inventory.domain.record_json import from_json, to_json
from steel_inventory.imaging.resizing import reduced
from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from support.records import inspections


@settings(max_examples=40)
@given(inspections)
def test_a_record_survives_json_and_the_ledger(tmp_path_factory, inspection):
    assert from_json(Inspection, json.loads(json.dumps(to_json(inspection), allow_nan=False))) == inspection
    with (
        closing(Ledger(tmp_path_factory.getbasetemp() / "records.db")) as ledger,
        ledger.writing() as connection,
    ):
        fresh = replace(inspection, id=str(entries.count(connection)))
        assert entries.as_recorded(connection, entries.add(connection, fresh).id) == fresh


@settings(max_examples=40)
@given(inspections)
def test_a_record_survives_ros(inspection):
    pytest.importorskip("steel_inventory.msg", reason="needs ROS 2 and the built package")
    from rclpy.serialization import deserialize_message, serialize_message

    from steel_inventory.nodes.record_messages import from_message, to_message

    message = to_message(inspection)
    assert (
        from_message(Inspection, deserialize_message(serialize_message(message), type(message))) == inspection
    )


def test_no_two_reasons_share_a_code():
    assert Counter(cause.code for cause in every_cause()).most_common(1)[0][1] == 1


def test_a_code_of_another_release_keeps_its_sentence():
    row = to_json(Inspection(Kind.SWEEP).not_seen(RigReason.CANCELLED())) | {"reason_codes": ["gone"]}
    assert from_json(Inspection, row).reasons[0].sentence == "cancelled"


def test_a_reduced_frame_keeps_its_lens():
    color = np.zeros((1080, 1920, 3), np.uint8)
    color[400:402, 1500:1502] = 255
    whole, half = l515_lens(1920), reduced(Frame(color, np.ones((1080, 1920), np.uint16), l515_lens(1920)))
    row, column = np.argwhere(half.color[..., 0] == 255)[0]
    ray = ((1500.5 - whole.cx) / whole.fx, (400.5 - whole.cy) / whole.fy)
    assert half.intrinsics.rays(*half.size)[row, column, :2] == pytest.approx(ray)
