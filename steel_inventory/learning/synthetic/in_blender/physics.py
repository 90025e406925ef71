"""Drops a load with Blender's rigid-body solver, on stand-ins of a few dozen points each."""

import bpy
import numpy as np
from mathutils import Matrix

from steel_inventory.learning.synthetic.scenes.loads import CAMERA_CLEARANCE, Piece
from steel_inventory.learning.synthetic.scenes.meshes import Floats, centred, pose, posed, vertices_of
from steel_inventory.learning.synthetic.scenes.stage import Stage

FRAMES = 45
_SAMPLES = np.random.default_rng(0).normal(size=(90, 3))
HULL_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3), _SAMPLES, _SAMPLES[:24] * [1, 1, 0]])


def settle(pieces: list[Piece], stage: Stage) -> list[Piece]:
    """The pieces at rest, without those that fell off or are heaped up to the cameras."""
    scene = bpy.data.scenes.new("physics")
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        bpy.ops.rigidbody.world_add()
        world = scene.rigidbody_world
        world.collection = bpy.data.collections.new("bodies")
        world.substeps_per_frame, world.solver_iterations = 6, 8
        scene.collection.children.link(world.collection)
        fixed = [
            _stand_in(scene, vertices_of(centred([part])), pose(np.eye(3), part.vertices.mean(axis=0)))
            for part in stage.support.colliders
        ]
        falling = [_stand_in(scene, _hull(vertices_of(piece.shape)), piece.pose) for piece in pieces]
        scene.frame_set(0)
        for thing in fixed + falling:
            body = thing.rigid_body
            body.type, body.collision_shape = (
                ("PASSIVE", "BOX") if thing in fixed else ("ACTIVE", "CONVEX_HULL")
            )
            body.use_margin, body.collision_margin = True, 0.001
            body.friction, body.linear_damping, body.angular_damping = 0.9, 0.3, 0.8
        for frame in range(1, FRAMES + 1):
            scene.frame_set(frame)
        graph = scene.view_layers[0].depsgraph
        poses = [np.array(thing.evaluated_get(graph).matrix_world) for thing in falling]
    things = fixed + falling
    bpy.data.batch_remove([*things, *(thing.data for thing in things), world.collection, scene])
    rested = [Piece(piece.shape, matrix) for piece, matrix in zip(pieces, poses, strict=True)]
    return [piece for piece in rested if _on_deck(piece, stage)]


def _on_deck(piece: Piece, stage: Stage) -> bool:
    heights = posed(vertices_of(piece.shape), piece.pose)[:, 2]
    return bool(heights.min() > -0.04 and heights.max() < stage.camera_height - 0.6 * CAMERA_CLEARANCE)


def _hull(vertices: Floats) -> Floats:
    return np.asarray(vertices[np.unique(np.argmax(HULL_DIRECTIONS @ vertices.T, axis=1))])


def _stand_in(scene: bpy.types.Scene, points: Floats, matrix: Floats) -> bpy.types.Object:
    mesh = bpy.data.meshes.new("stand-in")
    mesh.from_pydata(points.tolist(), [], [])
    thing = bpy.data.objects.new("stand-in", mesh)
    thing.matrix_world = Matrix(matrix.tolist())
    scene.rigidbody_world.collection.objects.link(thing)
    return thing
