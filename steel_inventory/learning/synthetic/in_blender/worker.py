"""Answers requests from standard input, one JSON object a line, until it closes."""

import json
import sys
from pathlib import Path
from typing import Any

import bpy

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.synthetic.cad_files import metres_per_unit
from steel_inventory.learning.synthetic.in_blender.cad_import import read_cad
from steel_inventory.learning.synthetic.in_blender.physics import settle
from steel_inventory.learning.synthetic.in_blender.simulation_scenes import bars_in, belt_scene, pallet_scene
from steel_inventory.learning.synthetic.in_blender.studio import Studio
from steel_inventory.learning.synthetic.in_blender.visibility import Sight
from steel_inventory.learning.synthetic.protocol import REPLY_MARK
from steel_inventory.learning.synthetic.scenes.loads import CadMesh, Piece, draw_load
from steel_inventory.learning.synthetic.scenes.meshes import extent
from steel_inventory.learning.synthetic.scenes.random_source import RandomSource
from steel_inventory.learning.synthetic.scenes.rig_views import VIEWS_PER_SCENE, View
from steel_inventory.learning.synthetic.scenes.stage import Stage, draw_stage

STAGE_TRIES = 8
FEWEST_PIECES_BY_TRY = (1, 3, 7, 14)


class Worker:
    def __init__(self) -> None:
        self._cad: dict[str, CadMesh] = {}

    def set_up(self, engine: str, width: int, samples: int, threads: int) -> dict[str, Any]:
        if not (4, 2) <= bpy.app.version < (5, 0):
            raise InputError(f"Blender {bpy.app.version_string} is not supported: use 4.2 to 4.5")
        self._studio = Studio(engine, width, samples, threads)
        return {"version": bpy.app.version_string}

    def load_cad(self, name: str, path: str, unit: str | None) -> dict[str, Any]:
        part = read_cad(Path(path))
        scale = metres_per_unit(Path(path), float(extent([part]).max()), unit)
        self._cad[name] = (part.vertices * scale, part.triangles)
        return {"size_m": (extent([part]) * scale).tolist()}

    def render_scene(self, item: str, index: int, seed: int, holdout: bool, folder: str) -> dict[str, Any]:
        random = RandomSource(seed, item, index, holdout=holdout)
        stage, pieces, views = self._compose(item, random)
        self._studio.dress(stage, pieces, random)
        for view in views:
            self._studio.render(view, Path(folder) / f"{view.name}.exr")
        return {
            "support": stage.support.kind,
            "pieces": len(pieces),
            "views": {view.name: view.pose.round(5).tolist() for view in views},
        }

    def render_simulation(
        self, support: str, item: str, seed: int, half: bool, views: str, folder: str
    ) -> dict[str, Any]:
        """Renders the views whose names start with `views`, with shapes that training never has."""
        random = RandomSource("simulation", item, seed, holdout=True)
        if support == "belt":
            stage, pieces, planned = belt_scene(item, RandomSource("belt", 3, holdout=True), random)
        else:
            stage, pieces, planned = pallet_scene(item, random, half)
        self._studio.dress(stage, pieces, RandomSource("simulation", support))
        for view in planned:
            if view.name.startswith(views):
                self._studio.render(view, Path(folder) / f"{view.name}.exr")
        return {"pieces": bars_in(pieces) if item == "bars" else len(pieces)}

    def _compose(self, item: str, random: RandomSource) -> tuple[Stage, list[Piece], list[View]]:
        """A load that the cameras cannot see is dropped again, so that the load gives way, not the stage."""
        for _ in range(STAGE_TRIES):
            stage = draw_stage(random)
            if item == "empty":
                return stage, [], stage.views[:VIEWS_PER_SCENE]
            for fewest in FEWEST_PIECES_BY_TRY:
                pieces = settle(draw_load(item, random, stage, fewest, self._cad), stage)
                sight = Sight(stage.support.shape + stage.surroundings, pieces)
                views = [view for view in stage.views if sight.shows_load(view)]
                # If small loads simply lost the forward view, that pose would hint at the class.
                may_settle = stage.views[0] in views or fewest == FEWEST_PIECES_BY_TRY[-1]
                if len(views) >= VIEWS_PER_SCENE and may_settle:
                    return stage, pieces, views[:VIEWS_PER_SCENE]
        raise InputError(f"{item} is too small or too large for the rig's cameras: check its size and unit")


def serve() -> None:
    worker = Worker()
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = getattr(worker, request.pop("call"))(**request)
        except InputError as error:
            reply = {"error": str(error)}
        print(f"\n{REPLY_MARK}{json.dumps(reply)}", flush=True)
