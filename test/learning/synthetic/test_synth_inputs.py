import sys
from contextlib import closing
from pathlib import Path

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.synthetic import blender_process
from steel_inventory.learning.synthetic.blender_process import (
    ENVIRONMENT_VARIABLE,
    BlenderProcess,
    find_blender,
)
from steel_inventory.learning.synthetic.cad_files import CadFile, metres_per_unit
from steel_inventory.learning.synthetic.settings import Settings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"items": ("bolts",)}, "no item is called bolts"),
        ({"items": ()}, "names nothing"),
        ({"pairs": 0}, "--pairs"),
        ({"width": 5000}, "--width"),
        ({"samples": 0}, "--samples"),
        ({"threads": -1}, "--threads"),
        ({"engine": "paint"}, "--engine"),
        ({"cad": (CadFile("bars", Path("a.stl")),)}, "name is taken"),
        ({"cad": (CadFile("a", Path("a.stl")), CadFile("a", Path("b.stl")))}, "name is taken"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        Settings(**settings)


def test_a_cad_argument_may_end_in_a_unit(tmp_path):
    file = tmp_path / "rev:2=new.STL"
    file.touch()
    assert CadFile.parse(f"hook={file}") == CadFile("hook", file)
    assert CadFile.parse(f"hook={file}:in") == CadFile("hook", file, "in")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hook.stl", "NAME=FILE"),
        ("../hook=a.stl", "NAME=FILE"),
        ("hook=a.step", "ending in .stl"),
        ("hook=a.stl:feet", ":mm"),
        ("hook=absent.stl", "no file absent.stl"),
    ],
)
def test_bad_cad_arguments_are_named(text, message):
    with pytest.raises(InputError, match=message):
        CadFile.parse(text)


@pytest.mark.parametrize(
    ("file", "side", "unit", "scale"),
    [
        ("a.stl", 250, None, 0.001),
        ("a.obj", 0.25, None, 1),
        ("a.stl", 10, "in", 0.0254),
        ("a.glb", 250, "mm", 0.001),
    ],
)
def test_the_unit_is_the_given_one_or_the_only_one_that_fits(file, side, unit, scale):
    assert metres_per_unit(Path(file), side, unit) == scale


@pytest.mark.parametrize(
    ("file", "side", "unit"),
    [("a.stl", 10, None), ("a.glb", 250, None), ("a.stl", 250, "m"), ("a.stl", 0, None)],
)
def test_a_size_that_fits_no_unit_is_refused(file, side, unit):
    with pytest.raises(InputError, match="FILE:UNIT"):
        metres_per_unit(Path(file), side, unit)


@pytest.fixture
def no_blender(monkeypatch, tmp_path):
    monkeypatch.delenv(ENVIRONMENT_VARIABLE, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(blender_process.importlib.util, "find_spec", lambda name: None)


def test_a_missing_blender_says_how_to_get_one(no_blender):
    with pytest.raises(InputError, match="pip install"):
        find_blender()
    with pytest.raises(InputError, match="nowhere is not a program"):
        find_blender("nowhere")


def test_the_option_beats_the_variable_which_beats_the_path(no_blender, monkeypatch, tmp_path):
    program = tmp_path / "blender"
    program.touch(mode=0o755)
    assert find_blender()[:2] == [str(program), "--background"]
    monkeypatch.setenv(ENVIRONMENT_VARIABLE, sys.executable)
    assert find_blender() == [sys.executable, str(blender_process.START_SCRIPT)]
    assert find_blender(str(program))[0] == str(program)


def test_a_blender_that_dies_is_quoted():
    dying = BlenderProcess([sys.executable, "-c", "raise SystemExit('libGL is missing')"])
    with closing(dying), pytest.raises(InputError, match=r"status 1 \(libGL is missing\)"):
        dying.call("set_up")
