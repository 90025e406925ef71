from steel_inventory.domain.reasons.base import sentences
from steel_inventory.perception.quality.gate import GateLimits
from steel_inventory.rigs.capture import CaptureSettings, capture
from support.devices import DeadCamera, LitCamera, Strip


def run(cameras, strip, **settings):
    return capture(cameras, strip, GateLimits(), CaptureSettings(first_level=0.2, **settings))


def test_accepted_views_are_kept_and_only_the_rest_retaken():
    strip = Strip()
    cameras = {
        "lit": LitCamera(strip, lambda _: 130),
        "dark": LitCamera(strip, lambda level: 20 + 130 * level),
    }
    result = run(cameras, strip)
    assert (result.needs_manual_check, result.tries) == (False, 2)
    assert [camera.grabs for camera in cameras.values()] == [1, 2]
    assert [view.is_accepted for view in result.views] == [True, True]
    assert strip.levels[1] > strip.levels[0]


def test_cameras_that_need_opposite_corrections_both_pass():
    strip = Strip()
    cameras = {
        "far": LitCamera(strip, lambda at: 130 * at**0.5),
        "near": LitCamera(strip, lambda at: 520 * at**0.5),
    }
    assert not run(cameras, strip).needs_manual_check


def test_three_retries_then_a_manual_check_with_the_best_try():
    strip, greys = Strip(), iter([20, 60, 45, 30, 130])
    result = run({"down": LitCamera(strip, lambda _: next(greys))}, strip)
    assert (result.needs_manual_check, result.tries) == (True, 4)
    assert result.views[0].frame.stamp_ns == 2
    assert result.failures[0].sentence.startswith("down: too dark: mean grey 60")


def test_the_number_of_retries_is_a_setting():
    strip = Strip()
    assert run({"down": LitCamera(strip, lambda _: 10)}, strip, retries=1).tries == 2


def test_a_dead_camera_costs_only_its_own_view():
    strip = Strip()
    result = run({"dead": DeadCamera(), "live": LitCamera(strip, lambda _: 130)}, strip)
    assert sentences(result.failures) == ["dead: unplugged"]
    assert [view.camera for view in result.views] == ["live"]


def test_a_broken_light_matters_only_when_it_is_dark():
    strip = Strip(broken=True)
    assert run({"down": LitCamera(strip, lambda _: 130)}, strip).failures == ()
    assert run({"down": LitCamera(strip, lambda _: 30)}, strip).failures[-1].sentence == "light: no answer"
