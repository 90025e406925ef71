import re
from pathlib import Path

import pytest

from steel_inventory.domain.errors import InputError
from steel_inventory.rigs.setup.file import Rig, read_rig
from steel_inventory.rigs.setup.graph import rig_nodes
from steel_inventory.rigs.setup.reading import KEYWORD_SETTINGS

CONFIG = Path(__file__).parents[2] / "config"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "rig.yaml").write_bytes(text.encode(encoding))
    return read_rig(tmp_path / "rig.yaml")


def camera(serial, name="a"):
    return f"  - name: {name}\n    source: {{type: l515, serial: {serial}}}\n"


@pytest.mark.parametrize("path", sorted(CONFIG.glob("*.yaml")), ids=lambda path: path.name)
def test_every_shipped_rig_file_lists_its_nodes(path):
    names = [node.name for node in rig_nodes(path, one_process=False)]
    assert len(set(names)) == len(names) >= 5
    assert ("simulator" in names) == path.name.startswith("sim_")


def test_the_shipped_agv_takes_29_views_with_triggered_lasers_and_shows_true_defaults():
    rig, defaults = read_rig(CONFIG / "agv.yaml"), Rig()
    assert [len(cameras) for cameras in rig.plan] == [5, 4, 4, 4, 4, 4, 4]
    assert all(camera.source.external_trigger for camera in rig.cameras)
    assert (rig.gate, rig.capture, rig.arm, rig.classifier) == (
        defaults.gate,
        defaults.capture,
        defaults.arm,
        defaults.classifier,
    )


@pytest.mark.parametrize("serial", ["001234", "0755", "1e10", "123456789012", "f0123456"])
def test_a_serial_number_stays_text(tmp_path, serial):
    assert read(tmp_path, "cameras:\n" + camera(serial)).cameras[0].source.serial == serial


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows(tmp_path, encoding):
    assert read(tmp_path, "# Größe\r\ngate:\r\n  min_mean: 60\r\n", encoding).gate.min_mean == 60


CLEAN = "kind: gateway\nname: Port\u00e3o 2\ncameras:\n  - name: a\n    source: {type: l515, serial: f1}\n"


@pytest.mark.parametrize(
    "typed",
    [
        f"```yaml\n{CLEAN}```\n",
        CLEAN.replace(" ", "\u00a0"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("gateway", "Gateway.").replace("l515", "L515"),
        CLEAN.replace("gateway", "\uff47\uff41\uff54\uff45\uff57\uff41\uff59"),
        CLEAN.replace("\u00e3", "a\u0303"),
        CLEAN.replace("f1", "\u201cf1\u201d"),
        CLEAN.replace("type: l515", "<<: {type: l515, serial: f2}"),
    ],
    ids=[
        "fence",
        "no-break spaces",
        "old Mac",
        "case",
        "full width",
        "macOS accents",
        "curly quotes",
        "merge",
    ],
)
def test_a_file_as_people_type_and_paste_it(tmp_path, typed):
    assert read(tmp_path, typed) == read(tmp_path, CLEAN)
    assert read(tmp_path, typed).name == "Port\u00e3o 2"


def test_every_setting_with_keywords_is_known_as_one():
    schema = Rig.model_json_schema()
    models = [schema, *schema["$defs"].values()]
    settings = [item for model in models for item in model.get("properties", {}).items()]
    assert {
        name for name, setting in settings if re.search("'(enum|const)'", str(setting))
    } <= KEYWORD_SETTINGS


def test_another_encoding_is_named(tmp_path):
    with pytest.raises(InputError, match="not UTF-8 text; save it again"):
        read(tmp_path, CLEAN, "cp1252")


def test_paths_are_relative_to_the_file(tmp_path):
    assert read(tmp_path, "counter: {model: ours}").counter.model == tmp_path / "ours"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gate: {max_brisk: 20}", "gate.max_brisk: unknown setting"),
        ("gates: {}", "gates: unknown setting"),
        ("gate: {min_mean: dark}", "gate.min_mean: Input should be a valid number"),
        ("gate: {max_brisque: nan}", "gate.max_brisque"),
        ("gate: {min_mean: 200}", "gate: min_mean must be under max_mean"),
        ("capture:\n  first_level: 0,4", "capture.first_level"),
        ("gate:\n  min_mean: 60\n  min_mean: 70", 'duplicate key "min_mean"'),
        ("gate: [", "line 1"),
        ("gate:\n\tmin_mean: 60", "line 2 has a tab"),
        ("data_folder:\nname: a", "data_folder has no value"),
        ("data_folder: null", "data_folder has no value"),
        ("name: ../other", "also names a folder"),
        ("arm: {speed_m_per_sec: 250}", "arm.speed_m_per_sec"),
        ("# nothing", "the file is empty"),
        ("- a list", "valid dictionary"),
        ("classifier: {color_weight: 0.7, depth_weight: 0.7}", "must sum to 1"),
        ("cameras:\n" + camera(1) + camera(1, "b"), "the serial 1 is taken"),
        ("cameras:\n" + camera(1) + camera(2), "the name a is taken"),
        ("cameras:\n" + camera(1, "light"), "the name light is taken"),
        ("cameras:\n" + camera(1, "down 1"), "cameras.0.name"),
        ("cameras:\n" + camera("1, exposur: 5"), "exposur: unknown setting"),
        ("cameras:\n" + camera(1) + "counting: {camera: b}", "counting.camera: b is not one of"),
        ("cameras:\n" + camera(1) + "counting: {camera: a}", "it must look to the front"),
        ("counting: {camera: a, depth_window_m: [500, 1500]}", "in metres"),
        (
            "cameras: [{name: camera, source: {type: topics, color_topic: /camera/color/image_raw}}]",
            "another name",
        ),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    with pytest.raises(InputError) as error:
        read(tmp_path, text)
    assert message in str(error.value)
    assert str(error.value).startswith(str(tmp_path / "rig.yaml"))


def test_simulated_results_never_go_among_the_real_ones(tmp_path):
    real = read(tmp_path, "cameras:\n" + camera(1))
    assert read(tmp_path, "cameras: [{name: a, source: {type: simulated}}]").own_folder != real.own_folder


@pytest.mark.parametrize(
    ("source", "sim_time", "name"),
    [
        ("{type: l515, serial: f1}", False, "ledger.db"),
        ("{type: topics, color_topic: color}", True, "practice.db"),
        ("{type: bag, path: bag}", False, "practice.db"),
        ("{type: simulated}", False, "practice.db"),
    ],
)
def test_only_live_cameras_write_to_the_real_stock(tmp_path, source, sim_time, name):
    (tmp_path / "rig.yaml").write_text(f"cameras: [{{name: top, source: {source}}}]")
    assert read_rig(tmp_path / "rig.yaml").ledger_file(sim_time).name == name


def test_a_password_in_the_central_ledgers_url_is_refused_and_not_repeated(tmp_path):
    (tmp_path / "rig.yaml").write_text("central_ledger: postgresql://agv:secret@localhost/stock")
    with pytest.raises(InputError, match="pgpass") as refusal:
        read_rig(tmp_path / "rig.yaml")
    assert "secret" not in str(refusal.value)
