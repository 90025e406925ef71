"""The Blender scene: render settings, camera, lights, and rendering to a file."""

from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from steel_inventory.learning.synthetic.in_blender.workshop import Workshop, float_image
from steel_inventory.learning.synthetic.protocol import SURFACE_PASS
from steel_inventory.learning.synthetic.scenes.loads import Piece
from steel_inventory.learning.synthetic.scenes.meshes import Floats, pose
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.rig_views import L515_COLOR, Intrinsics, View
from steel_inventory.learning.synthetic.scenes.stage import Stage

LED_OFFSET = pose(np.eye(3), [0.0, 0.1, 0.03])


class Studio:
    def __init__(self, engine: str, width: int, samples: int, threads: int) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self._scene = scene = bpy.context.scene
        render = scene.render
        render.threads_mode, render.threads = ("FIXED", threads) if threads else ("AUTO", 1)
        render.use_compositing = render.use_sequencer = False
        image = render.image_settings
        image.file_format, image.color_depth, image.exr_codec = "OPEN_EXR_MULTILAYER", "32", "NONE"
        layer = scene.view_layers[0]
        layer.use_pass_z = True
        layer.aovs.add().name = SURFACE_PASS
        if engine == "cycles":
            self._use_cycles(samples)
        else:
            render.engine = "BLENDER_EEVEE_NEXT"
            scene.eevee.taa_render_samples = samples
            # The defaults take many seconds a picture without a GPU.
            scene.eevee.gi_cubemap_resolution, scene.eevee.shadow_resolution_scale = "128", 0.25
        self._add_camera(L515_COLOR.at_width(width))
        scene.world = bpy.data.worlds.new("sky")
        scene.world.use_nodes = True
        scene.world.cycles.sampling_method, scene.world.probe_resolution = "NONE", "128"
        nodes = scene.world.node_tree.nodes
        self._sky = nodes.new("ShaderNodeTexEnvironment")
        background = next(node for node in nodes if node.type == "BACKGROUND")
        scene.world.node_tree.links.new(self._sky.outputs["Color"], background.inputs["Color"])

    def dress(self, stage: Stage, pieces: list[Piece], random: RandomSource) -> None:
        """Replaces the last scene's contents."""
        data = bpy.data
        # Cycles knows images by their address, so kept data would show the last scene's patterns.
        self._scene.render.use_persistent_data = False
        self._scene.render.use_persistent_data = True
        things = [thing for thing in data.objects if thing != self._scene.camera]
        patterns = [image for image in data.images if image.type != "RENDER_RESULT"]
        data.batch_remove([*things, *data.meshes, *data.materials, *data.lights, *patterns])
        workshop = Workshop(random)
        scenery = stage.support.shape + stage.surroundings
        self._add(workshop.mesh(scenery), np.eye(4))
        for piece in pieces:
            self._add(workshop.mesh(piece.shape), piece.pose)
        self._sky.image = float_image(stage.sky)
        for lamp in stage.lamps:
            sun = data.lights.new("lamp", "SUN")
            sun.color, sun.energy, sun.angle = lamp.color, lamp.strength, lamp.spread
            self._add(sun, lamp.pose)
        if stage.led_watts:
            led = data.lights.new("led", "POINT")
            led.energy, led.shadow_soft_size = stage.led_watts, 0.04
            self._add(led, LED_OFFSET).parent = self._scene.camera

    def render(self, view: View, path: Path) -> None:
        self._scene.camera.matrix_world = Matrix(view.pose.tolist())
        bpy.ops.render.render()
        result = next(image for image in bpy.data.images if image.type == "RENDER_RESULT")
        result.save_render(str(path))

    def _add(self, data: bpy.types.ID, matrix: Floats) -> bpy.types.Object:
        thing = bpy.data.objects.new(data.name, data)
        thing.matrix_world = Matrix(matrix.tolist())
        self._scene.collection.objects.link(thing)
        return thing

    def _add_camera(self, intrinsics: Intrinsics) -> None:
        render = self._scene.render
        render.resolution_x, render.resolution_y = intrinsics.width, intrinsics.height
        render.resolution_percentage = 100
        render.pixel_aspect_y = intrinsics.fx / intrinsics.fy
        camera = bpy.data.cameras.new("L515")
        camera.sensor_fit, camera.clip_start = "HORIZONTAL", 0.02
        camera.lens = camera.sensor_width * intrinsics.fx / intrinsics.width
        camera.shift_x = ((intrinsics.width - 1) / 2 - intrinsics.ppx) / intrinsics.width
        camera.shift_y = (intrinsics.ppy - (intrinsics.height - 1) / 2) / intrinsics.width
        self._scene.camera = self._add(camera, np.eye(4))

    def _use_cycles(self, samples: int) -> None:
        self._scene.render.engine = "CYCLES"
        cycles = self._scene.cycles
        cycles.samples, cycles.use_adaptive_sampling, cycles.use_light_tree = samples, False, False
        cycles.max_bounces, cycles.transmission_bounces = 4, 4
        cycles.diffuse_bounces, cycles.glossy_bounces = 1, 1
        cycles.caustics_reflective = cycles.caustics_refractive = False
        cycles.sample_clamp_indirect, cycles.filter_width = 3, 1.2
        cycles.use_denoising, cycles.denoiser = True, "OPENIMAGEDENOISE"
        cycles.denoising_prefilter, cycles.denoising_quality = "NONE", "FAST"
