"""Runs the real Blender on tiny pictures."""

import json
import os
import re
import signal
import struct
import subprocess
import sys
import time
from glob import glob
from pathlib import Path

import cv2
import numpy as np
import pytest

from steel_inventory.cli.main import main
from steel_inventory.domain.errors import InputError
from steel_inventory.learning.synthetic.blender_process import find_blender
from steel_inventory.learning.synthetic.scenes import finishes, meshes
from steel_inventory.learning.synthetic.scenes.loads import BUILT_IN_ITEMS
from steel_inventory.learning.synthetic.scenes.rig_views import L515_COLOR

try:
    find_blender()
except InputError as error:
    pytestmark = pytest.mark.skip(reason=str(error))

WIDTH = 96
BLOCK_MM = meshes.box(300, 200, 100, finishes.plain((0.5, 0.5, 0.5), 0.5))


def run_synth(out, *options):
    assert main(["synth", str(out), "--pairs=6", f"--width={WIDTH}", "--threads=1", *options]) == 0


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def heights_by_view(scene):
    """For each view, the height above the deck of every pixel that has depth."""
    rays = L515_COLOR.at_width(WIDTH).rays() * [1, -1, -1]
    for view, pose in json.loads((scene / "scene.json").read_text())["views"].items():
        depth = cv2.imread(str(scene / f"{view}_depth.png"), cv2.IMREAD_UNCHANGED)
        yield meshes.posed(rays[depth > 0] * depth[depth > 0, None] / 1000, np.array(pose))[:, 2]


@pytest.fixture(scope="module")
def renders(tmp_path_factory):
    out = tmp_path_factory.mktemp("renders")
    run_synth(out)
    return out


@pytest.mark.parametrize("item", BUILT_IN_ITEMS)
def test_every_item_has_pairs_and_contact_sheets(renders, item):
    colors = list((renders / item).glob("*/*_color.jpg"))
    assert len(colors) == 6
    for path in colors:
        color = cv2.imread(str(path))
        depth = cv2.imread(str(path).replace("_color.jpg", "_depth.png"), cv2.IMREAD_UNCHANGED)
        assert (color.shape, depth.shape, depth.dtype) == ((54, WIDTH, 3), (54, WIDTH), np.uint16)
        assert color.std() > 5
    for kind in ("color", "depth"):
        assert cv2.imread(str(renders / f"{kind}-sheet-{item}.png")).std() > 5


def test_an_empty_deck_is_where_depth_and_intrinsics_put_it(renders):
    for heights in heights_by_view(renders / "empty/scene00000"):
        deck = heights[np.abs(heights) < 0.012]
        assert deck.size > 200
        assert abs(np.median(deck)) < 0.0025


def test_a_scene_depends_on_the_seed_and_not_on_the_scenes_before_it(renders, tmp_path):
    run_synth(tmp_path / "same", "--items=unknown")
    run_synth(tmp_path / "other", "--items=unknown", "--seed=1")
    assert contents(tmp_path / "same/unknown") == contents(renders / "unknown")
    assert contents(tmp_path / "other/unknown") != contents(renders / "unknown")


def test_a_killed_run_resumes_to_the_same_result(renders, tmp_path):
    script = (
        "import pathlib, sys; from steel_inventory.learning.synthetic.generate import Settings, generate;"
        f"generate(pathlib.Path(sys.argv[1]), Settings(pairs=6, width={WIDTH}, threads=1))"
    )
    first = tmp_path / "insulator/scene00000"
    root = Path(__file__).parents[3]
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=root, start_new_session=True) as run:
        while run.poll() is None and not (first.exists() and glob(".*/.*", root_dir=tmp_path)):
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
    written = first.stat().st_mtime_ns
    run_synth(tmp_path)
    assert contents(tmp_path) == contents(renders)
    assert first.stat().st_mtime_ns == written


def write_stl(path, part):
    facets = (struct.pack("<12fH", 0, 0, 0, *corners.ravel(), 0) for corners in part.vertices[part.triangles])
    path.write_bytes(bytes(80) + struct.pack("<I", len(part.triangles)) + b"".join(facets))


def write_obj(path, part):
    lines = [f"v {x} {y} {z}" for x, y, z in part.vertices]
    path.write_text("\n".join(lines + [f"f {a} {b} {c}" for a, b, c in part.triangles + 1]) + "\n")


def write_gltf(path, part, node_scale):
    data = part.vertices[part.triangles].astype("<f4").tobytes()
    bounds = {"min": part.vertices.min(axis=0).tolist(), "max": part.vertices.max(axis=0).tolist()}
    binary = path.suffix == ".glb"
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"scale": [node_scale] * 3, "children": [1]}, {"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(data) // 12, "type": "VEC3", **bounds}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), **({} if binary else {"uri": "block.bin"})}],
    }
    text = json.dumps(model).encode()
    if binary:
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
        )
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    else:
        path.write_bytes(text)
        path.with_name("block.bin").write_bytes(data)


def test_cad_files_are_rendered_at_their_real_size(tmp_path, capsys):
    write_stl(tmp_path / "block.stl", BLOCK_MM.moved(5000, 0, 700))
    write_obj(tmp_path / "block.obj", BLOCK_MM.scaled(0.001, 0.001, 0.001))
    write_gltf(tmp_path / "block.gltf", BLOCK_MM, node_scale=0.001)
    write_gltf(tmp_path / "block.glb", BLOCK_MM, node_scale=0.1)
    files = {"stl": "block.stl", "obj": "block.obj", "gltf": "block.gltf", "glb": "block.glb:cm"}
    run_synth(
        tmp_path / "out", "--items=stl", *(f"--cad={name}={tmp_path / file}" for name, file in files.items())
    )
    lines = [line.split() for line in capsys.readouterr().err.splitlines() if " measures " in line]
    assert {words[0]: sorted(words[2:7:2]) for words in lines} == {
        name: ["100", "200", "300"] for name in files
    }
    for name in files:
        shares = [
            np.mean(heights > 0.02) for heights in heights_by_view(tmp_path / "out" / name / "scene00000")
        ]
        assert len(shares) == 6
        assert min(shares) > 0.01


@pytest.mark.parametrize("suffix", ["stl", "obj", "glb"])
def test_a_broken_cad_file_is_named_before_anything_is_written(cli, tmp_path, suffix):
    file = tmp_path / f"broken.{suffix}"
    file.write_text("not a model")
    result = cli("synth", tmp_path / "out", "--pairs=6", f"--cad=hook={file}")
    assert result.status == 1 and re.search(f"broken.{suffix} .*export it again", result.err)
    assert contents(tmp_path / "out") == {}
