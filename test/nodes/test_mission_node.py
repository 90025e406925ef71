"""A mission through the real nodes. With nav2_msgs installed, it drives by Nav2's own action."""

from action_msgs.msg import GoalStatus

from steel_inventory.ledger.storage.database import Ledger
from steel_inventory.msg import Stowed
from steel_inventory.services import location_list, stock, stock_takes, work
from steel_inventory.services.demo_mission import book_of, is_true
from steel_inventory.services.demo_report import DEMO, stock_the_books
from steel_inventory.simulation.floor_plan import list_of
from support.missions import MissionAgv

LOCATIONS = ["D1-05", "D2-03", "E1-08"]  # all are empty


def test_a_mission_looks_again_and_obeys_its_commands(ros, tmp_path):
    ledger = Ledger(tmp_path / "practice.db")
    location_list.import_list(ledger, DEMO, list_of(LOCATIONS))
    work.change_settings(ledger, DEMO, later_s=0)
    stock_the_books(ledger, book_of(LOCATIONS, {"E1-08": ("CTN-20", 20)}))
    stock_takes.start(ledger, DEMO, "March", None, None, ())
    agv = MissionAgv(ros, tmp_path, tmp_path)

    def end_of(goal):
        answer = ros.end_of(goal, "the mission's end")
        return answer.status, answer.result.state

    beats = ros.collect(Stowed, "sweep/stowed")
    agv.world("emergency_stop")
    ros.wait_for(lambda: sum(beat.locked for beat in beats) > 2, "the heartbeat to tell of the stop")
    goal = agv.send(stock_take="March")
    agv.wait_for_step("held", "arm_locked")
    assert not agv.send(stays_on_duty=True).accepted
    goal.cancel_goal_async()
    assert end_of(goal)[0] == GoalStatus.STATUS_CANCELED
    assert not agv.call("mission/pause").success

    assert agv.world("blocked_once:E", "misparked_once:D1-05").drives == 0
    ros.wait_for(lambda: agv.call("sweep/reset").success, "the reset")
    status, state = end_of(agv.send(stock_take="April"))
    assert (status, state.reason_code) == (GoalStatus.STATUS_ABORTED, "mission_refused")

    goal = agv.send(stock_take="March")
    agv.wait_for_step("sweeping")
    assert agv.call("mission/pause").success
    agv.wait_for_step("paused")
    assert agv.call("mission/resume").success
    status, state = end_of(goal)
    assert (status, state.not_reached, state.locations_done) == (GoalStatus.STATUS_SUCCEEDED, 1, 3)
    assert stock.history(ledger, "D1-05", 10)[-1].location_read == "D1-04"
    looks = {location: len(stock.history(ledger, location, 10)) for location in LOCATIONS}
    assert min(looks["D1-05"], looks["E1-08"]) >= 2 and sum(looks.values()) == state.sweeps
    final = [line for line in stock_takes.report(ledger, "March").lines if line.is_closed_by_rigs]
    assert final and all(map(is_true, final))
    assert agv.world().moves_with_arm_out == 0
