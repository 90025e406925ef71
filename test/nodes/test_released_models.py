import json
import socket
import urllib.request
from contextlib import closing

from prometheus_client.parser import text_string_to_metric_families

from steel_inventory.ledger.storage import entries
from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.perception.items.site import Site
from steel_inventory.rigs.setup.file import read_rig
from steel_inventory.rigs.setup.graph import rig_nodes
from steel_inventory.services import upkeep
from steel_inventory.services.fleet import health, releases
from steel_inventory.services.fleet.lessons import LessonExchange
from steel_inventory.srv import Step
from support.fleet import simulate
from support.model_folders import variant
from support.releasing import release_unchecked
from support.simulated import SIM_AGV
from support.warehouse import CONTROLLER


def frame_with_a_central_ledger(folder, central, port):
    """A hand-placed frame waits between its stops, so the test says when an inspection ends."""
    agv = read_rig(SIM_AGV).model_dump(mode="json", exclude_unset=True)
    settings = {name: agv[name] for name in ("name", "light", "gate", "capture", "counting", "location")}
    settings |= {
        "kind": "manual_rig",
        "cameras": agv["cameras"][:3],
        "manual_rig": {"stops": 2, "step_m": 0.3},
    }
    settings |= {"data_folder": str(folder), "central_ledger": central.name, "metrics": {"port": port}}
    (folder / "rig.yaml").write_text(json.dumps(settings))
    return folder / "rig.yaml"


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def test_a_rig_changes_models_between_inspections_and_keeps_them_when_a_release_is_bad(
    ros, postgresql, taught_folder, tmp_path, cli
):
    with closing(Ledger(postgresql.empty_database())) as central:
        upkeep.prepare(central, for_practice=True)
        ros.nodes.start(rig_nodes(frame_with_a_central_ledger(taught_folder, central, port := free_port())))

        def rig_where(condition, what):
            return ros.wait_for(lambda: list(filter(condition, health.every_rig(central))), what, pause)[0]

        def pause():
            ros.probe.stopping.wait(0.5)

        def in_use(rig):
            return {model.kind: model.hash for model in rig.report.models}

        def step():
            return ros.call(Step, "manual_rig/step", location="A-01").inspection.id

        def made_by(record_id):
            rig_where(lambda rig: rig.last_record and rig.last_record.id == record_id, "the record")
            with central.reading() as connection:
                record = entries.as_recorded(connection, record_id)
            (counter,) = {view.bars.model_hash for view in record.views if view.bars}
            top = record.top_view
            classifier = top.classification.model_hash.partition("+")[0]
            return {"counter": counter, "classifier": classifier, "pieces": top.pieces.model_hash}

        own = in_use(rig_where(lambda rig: rig.health == "ready" and len(in_use(rig)) == 3, "a ready rig"))
        simulate(ros, location="A-01")
        step()
        new = {}
        for kind in own:
            there = "--ledger", central.name
            new[kind] = cli("models", "add", variant(tmp_path / kind, kind), *there).out.strip()
            assert cli("models", "try", new[kind], *there).status == 0
            assert (
                cli("models", "release", new[kind], "--anyway", "--note", "no records yet", *there).status
                == 0
            )
        fetched = [taught_folder / "simulated_rigs/sim_agv/practice_models" / each for each in new.values()]
        ros.wait_for(lambda: all((each / "card.json").exists() for each in fetched), "the models", pause)
        assert made_by(step()) == own
        step()
        assert made_by(step()) == new

        broken = variant(tmp_path / "broken", "pieces", {"pieces.onnx": b"no network"})
        release_unchecked(central, broken, "pieces")
        release_unchecked(central, variant(tmp_path / "damaged", "counter"), "counter", damaged=True)
        releases.take_back(central, CONTROLLER, new["classifier"])
        expected = new | {"classifier": own["classifier"]}
        rig = rig_where(lambda rig: len(rig.remarks) == 2 and in_use(rig) == expected, "two refusals")
        assert (rig.health, "is damaged" in rig.remarks[0]) == ("warning", True)
        assert f"the pieces {rig.released['pieces'].hash} is not used" in ros.log
        step()
        assert made_by(step()) == expected

        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as answer:
            samples = [s for f in text_string_to_metric_families(answer.read().decode()) for s in f.samples]

        def total(name):
            return sum(each.value for each in samples if each.name == f"steel_inventory_rig_{name}")

        assert [total(name) for name in ("inspections_total", "model_refused", "ready")] == [3, 2, 1]

        # What this rig was taught has reached the ledger, and a taking back comes the other way.
        elsewhere = Site(tmp_path / "elsewhere")
        exchange = LessonExchange(elsewhere, "another", practice=True)
        ros.wait_for(
            lambda: exchange.once(central) and len(elsewhere.references()) == rig.report.references > 0,
            "lessons",
            pause,
        )
        elsewhere.take_back(elsewhere.references()[0].id, "controller")
        exchange.once(central)
        rig_where(lambda now: now.report.references == rig.report.references - 1, "the taking back")
        ros.nodes.close()
        assert health.every_rig(central)[0].health == "stopped"
