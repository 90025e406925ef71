"""Turns shapes and finishes into Blender meshes and materials."""

import math

import bpy
import numpy as np

from steel_inventory.learning.synthetic.protocol import SURFACE_PASS
from steel_inventory.learning.synthetic.scenes.finishes import Finish
from steel_inventory.learning.synthetic.scenes.meshes import Floats, Shape, triangles_of, vertices_of
from steel_inventory.learning.synthetic.scenes.patterns import draw_pattern
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource

SHARP_EDGE = math.radians(50)
MATTE_ROUGHNESS = 0.55
# Cycles guides the denoiser by what a smoother surface mirrors, which leaves speckles at few samples.
LEAST_ROUGHNESS = 0.28


class Workshop:
    """Serves one scene, and makes each mesh, material and pattern once."""

    def __init__(self, random: RandomSource) -> None:
        self._random = random
        self._meshes: dict[int, bpy.types.Mesh] = {}
        self._materials: dict[Finish, bpy.types.Material] = {}
        self._patterns: dict[str, bpy.types.Image] = {}

    def mesh(self, shape: Shape) -> bpy.types.Mesh:
        if id(shape) not in self._meshes:
            mesh = self._meshes[id(shape)] = bpy.data.meshes.new("shape")
            mesh.from_pydata(vertices_of(shape).tolist(), [], triangles_of(shape).tolist(), shade_flat=False)
            finishes = list(dict.fromkeys(part.finish for part in shape))
            for finish in finishes:
                mesh.materials.append(self._material(finish))
            slots = [finishes.index(part.finish) for part in shape]
            counts = [len(part.triangles) for part in shape]
            mesh.polygons.foreach_set("material_index", np.repeat(slots, counts).astype(np.int32))
            mesh.set_sharp_from_angle(angle=SHARP_EDGE)
        return self._meshes[id(shape)]

    def _material(self, finish: Finish) -> bpy.types.Material:
        if finish in self._materials:
            return self._materials[finish]
        material = self._materials[finish] = bpy.data.materials.new("finish")
        material.use_nodes = True
        nodes, link = material.node_tree.nodes, material.node_tree.links.new
        shader = _shader(nodes, finish)
        link(shader.outputs[0], next(node for node in nodes if node.type == "OUTPUT_MATERIAL").inputs[0])

        mapping = nodes.new("ShaderNodeVectorMath")
        mapping.operation = "MULTIPLY_ADD"
        mapping.inputs[1].default_value = finish.repeats
        mapping.inputs[2].default_value = self._random.generator.random(3).tolist()
        link(nodes.new("ShaderNodeTexCoord").outputs["Object"], mapping.inputs[0])
        pattern = nodes.new("ShaderNodeTexImage")
        pattern.image, pattern.projection = self._pattern(finish.pattern), "BOX"
        link(mapping.outputs[0], pattern.inputs["Vector"])
        mix = nodes.new("ShaderNodeMixRGB")
        mix.inputs[1].default_value = (*finish.color, 1)
        mix.inputs[2].default_value = (*finish.second_color, 1)
        link(pattern.outputs["Color"], mix.inputs[0])
        link(mix.outputs[0], shader.inputs[0])

        surface = nodes.new("ShaderNodeOutputAOV")
        surface.aov_name = SURFACE_PASS
        reflectance = (max(finish.color) + max(finish.second_color)) / 2
        shine = (1 - finish.roughness) * (0.5 + 0.5 * finish.metallic)
        surface.inputs["Color"].default_value = (reflectance, shine, finish.transmission, 1)
        return material

    def _pattern(self, name: str) -> bpy.types.Image:
        if name not in self._patterns:
            self._patterns[name] = float_image(draw_pattern(name, self._random)[:, :, None])
        return self._patterns[name]


def _shader(nodes: bpy.types.Nodes, finish: Finish) -> bpy.types.Node:
    """Its first input is the colour. Most pixels are matte, and a diffuse shader is the cheaper one."""
    if finish.roughness >= MATTE_ROUGHNESS and not finish.metallic:
        return nodes.new("ShaderNodeBsdfDiffuse")
    shader = nodes.new("ShaderNodeBsdfPrincipled")
    shader.distribution = "GGX"
    shader.inputs["Roughness"].default_value = max(finish.roughness, LEAST_ROUGHNESS)
    shader.inputs["Metallic"].default_value = finish.metallic
    shader.inputs["Transmission Weight"].default_value = finish.transmission
    return shader


def float_image(values: Floats) -> bpy.types.Image:
    """From (row, column, 1 or 3) linear values."""
    height, width = values.shape[:2]
    pixels = np.ones((height, width, 4), dtype=np.float32)
    pixels[:, :, :3] = values
    image = bpy.data.images.new("pattern", width, height, float_buffer=True)
    image.pixels.foreach_set(pixels.ravel())
    return image
