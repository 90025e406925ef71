import json
from dataclasses import replace

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.learning.synthetic.cad_files import CadFile
from steel_inventory.learning.synthetic.render_folder import RenderFolder
from steel_inventory.learning.synthetic.settings import Settings

SETTINGS = Settings(items=("bars", "empty"), pairs=7, seed=3)


def fill(path, settings=SETTINGS):
    """Returns the scenes that were missing."""
    folder = RenderFolder(path, settings)
    with folder.claimed():
        folder.write_record()
        missing = folder.missing_scenes()
        for scene in missing:
            with folder.new_scene(*scene) as scratch:
                (scratch / "view_color.jpg").touch()
    return missing


def test_items_take_turns_and_more_pairs_extend_a_folder(tmp_path):
    assert fill(tmp_path) == [("bars", 0), ("empty", 0), ("bars", 1), ("empty", 1)]
    assert fill(tmp_path) == []
    assert fill(tmp_path, replace(SETTINGS, items=("bars",), pairs=18, threads=2)) == [("bars", 2)]
    record = json.loads((tmp_path / "synth.json").read_text())
    assert (record["source"], record["seed"], record["pairs"]) == ("renders", 3, {"bars": 18, "empty": 7})


def test_an_interrupted_scene_leaves_nothing(tmp_path):
    folder = RenderFolder(tmp_path, SETTINGS)
    with pytest.raises(KeyboardInterrupt), folder.new_scene("bars", 0) as scratch:
        (scratch / "view_color.jpg").touch()
        assert scratch.relative_to(tmp_path).parts[0].startswith(".")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "change", [{"seed": 4}, {"holdout": True}, {"engine": "eevee"}, {"width": 640}, {"samples": 9}]
)
def test_other_settings_are_refused(tmp_path, change):
    fill(tmp_path)
    with pytest.raises(InputError, match=f"was rendered with {next(iter(change))}"):
        fill(tmp_path, replace(SETTINGS, **change))


def test_a_changed_cad_file_is_refused(tmp_path):
    file = tmp_path / "hook.stl"
    file.write_text("first")
    settings = Settings(items=("hook",), pairs=1, cad=(CadFile("hook", file),))
    fill(tmp_path / "out", settings)
    file.write_text("second")
    with pytest.raises(InputError, match="another CAD file"):
        fill(tmp_path / "out", settings)


@pytest.mark.parametrize("name", ["notes.txt", "synth.json"])
def test_a_users_folder_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="folder"):
        fill(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_renders_are_not_mixed_into_a_users_item(tmp_path):
    fill(tmp_path)
    (tmp_path / "insulator").mkdir()
    with pytest.raises(InputError, match="insulator was not made by synth"):
        fill(tmp_path, replace(SETTINGS, items=("insulator",)))


def test_two_runs_cannot_share_a_folder(tmp_path):
    with RenderFolder(tmp_path, SETTINGS).claimed(), pytest.raises(InputError, match="another synth"):
        fill(tmp_path)
