"""Reads the geometry of a CAD file through Blender's importers."""

from pathlib import Path

import bpy
import numpy as np

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.synthetic.scenes.finishes import plain
from steel_inventory.learning.synthetic.scenes.meshes import Part, posed, triangles_of, vertices_of

UNPAINTED = plain((0.5, 0.5, 0.5), 0.5)


def read_cad(path: Path) -> Part:
    """All of the file's meshes as one, in the file's own unit."""
    importers = {".stl": bpy.ops.wm.stl_import, ".obj": bpy.ops.wm.obj_import}
    before = set(bpy.data.objects)
    try:
        importers.get(path.suffix.lower(), bpy.ops.import_scene.gltf)(filepath=str(path))
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1]
        raise InputError(f"{path} cannot be read ({cause}): export it again") from error
    bpy.context.view_layer.update()
    imported = [thing for thing in bpy.data.objects if thing not in before]
    parts = [_part(thing) for thing in imported if thing.type == "MESH" and thing.data.polygons]
    bpy.data.batch_remove(imported)
    if not parts:
        raise InputError(f"{path} holds no surfaces: export it again as a mesh")
    return Part(vertices_of(parts), triangles_of(parts), UNPAINTED)


def _part(thing: bpy.types.Object) -> Part:
    mesh = thing.data
    vertices = np.empty(3 * len(mesh.vertices))
    triangles = np.empty(3 * len(mesh.loop_triangles), dtype=np.int64)
    mesh.vertices.foreach_get("co", vertices)
    mesh.loop_triangles.foreach_get("vertices", triangles)
    return Part(
        posed(vertices.reshape(-1, 3), np.array(thing.matrix_world)), triangles.reshape(-1, 3), UNPAINTED
    )
