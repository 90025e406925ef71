"""Checks, before a view is rendered, that it shows the load."""

import numpy as np
from mathutils.bvhtree import BVHTree

from steel_inventory.learning.synthetic.scenes.loads import CAMERA_CLEARANCE, Piece
from steel_inventory.learning.synthetic.scenes.meshes import (
    Floats,
    Part,
    Shape,
    posed,
    triangles_of,
    vertices_of,
)
from steel_inventory.learning.synthetic.scenes.rig_views import L515_COLOR, View

LEAST_SHARE = 0.03
MOST_TOO_CLOSE = 0.15
RAYS = L515_COLOR.at_width(40).rays().reshape(-1, 3) * [1, -1, -1]


class Sight:
    def __init__(self, scenery: Shape, pieces: list[Piece]) -> None:
        load = [
            Part(
                posed(vertices_of(piece.shape), piece.pose), triangles_of(piece.shape), piece.shape[0].finish
            )
            for piece in pieces
        ]
        self._load_triangles = sum(len(part.triangles) for part in load)
        everything = load + scenery
        self._tree = BVHTree.FromPolygons(
            vertices_of(everything).tolist(), triangles_of(everything).tolist(), all_triangles=True
        )

    def shows_load(self, view: View) -> bool:
        distances = self._distances_to_load(view)
        too_close = np.mean(distances < CAMERA_CLEARANCE)
        return bool(np.mean(np.isfinite(distances)) >= LEAST_SHARE and too_close <= MOST_TOO_CLOSE)

    def _distances_to_load(self, view: View) -> Floats:
        """Infinite for a ray that meets something else first."""
        origin = view.pose[:3, 3].tolist()
        hits = (self._tree.ray_cast(origin, ray) for ray in (RAYS @ view.pose[:3, :3].T).tolist())
        return np.array(
            [
                distance if triangle is not None and triangle < self._load_triangles else np.inf
                for _, _, triangle, distance in hits
            ]
        )
