import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from steel_inventory.perception.bars.neighbours import Neighbours, linked_groups


@pytest.mark.parametrize("points", [1, 2, 17, 400])
def test_neighbours_are_those_that_comparing_every_pair_finds(points):
    rng = np.random.default_rng(points)
    xy, places, reach = (
        rng.uniform(0, 999, (points, 2)),
        rng.uniform(0, 999, (50, 2)),
        rng.uniform(0, 400, 50),
    )
    neighbours, distances = Neighbours(xy), cdist(places, xy)
    assert (neighbours.nearest(places)[1][:, 0] == distances.argmin(axis=1)).all()
    assert (neighbours.count_within(places, reach) == (distances <= reach[:, None]).sum(axis=1)).all()

    is_near = cdist(xy, xy) <= 50
    first, second = neighbours.pairs_within(50)
    assert np.column_stack([first, second]).tolist() == np.argwhere(np.triu(is_near, 1)).tolist()
    groups = np.unique(linked_groups(points, first, second), return_inverse=True)[1]
    assert (groups == connected_components(is_near)[1]).all()


def test_without_points_nothing_is_near():
    nothing = Neighbours(np.zeros((0, 2)))
    distances, indices = nothing.nearest(np.ones((1, 2)))
    assert (distances.tolist(), indices.tolist()) == ([[np.inf]], [[0]])
    assert [len(each) for each in nothing.pairs_within(5)] == [0, 0]
