from dataclasses import replace

import numpy as np
import pytest

from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.inspection import Inspection, Kind
from steel_inventory.domain.lens import l515_lens
from steel_inventory.domain.view import View
from steel_inventory.rigs.inspector import Inspector
from support.pictures import scene
from support.results import seen
from support.station import Models


class Loads:
    def __init__(self, item):
        self.item = item

    def read(self, sweep):
        return replace(View.of("top_view", sweep.frames[0]), classification=seen(self.item))


@pytest.mark.parametrize(
    ("bars", "item", "counts"), [(None, "band", 1), (None, "bars", 2), (None, "empty", 2), (7, "band", 2)]
)
def test_a_second_look_is_not_counted_only_where_it_could_change_nothing(bars, item, counts):
    color = scene()
    frame = Frame(color, np.full(color.shape[:2], 500, np.uint16), l515_lens(320), pose=np.eye(4))
    look, models = replace(View.of("front", frame), area=CountingArea()), Models(bars=bars)
    inspector = Inspector(models, models, Loads(item))
    sweep = Inspection(Kind.SWEEP, "A", location_size_m=(1, 1, 1))
    for _ in range(2):
        sweep = replace(sweep, views=(*sweep.views, inspector.examine(look, sweep)))
    assert sum(view.bars is not None for view in inspector.examine_together(sweep).views) == counts
    assert len(models.counted_in) == counts
