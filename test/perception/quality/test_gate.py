import cv2
import numpy as np
import pytest

from steel_inventory.imaging.photos import read_photo
from steel_inventory.perception.quality.gate import GateLimits, equalise, judge
from support.pictures import noisy, scene

LIMITS = GateLimits()


def faults(picture):
    return [reason.cause.code.replace("_", " ") for reason in judge(picture, LIMITS).reasons]


@pytest.mark.parametrize(
    ("mean", "expected"), [(70, ["too dark"]), (80, []), (160, []), (215, ["too bright"])]
)
def test_exposure_limits(mean, expected):
    assert [fault for fault in faults(scene(mean)) if fault != "distorted" or not expected] == expected


def test_a_verdict_has_its_numbers():
    verdict = judge(scene(60), LIMITS)
    assert verdict.mean == pytest.approx(60, abs=1)
    assert verdict.reasons[0].sentence == f"too dark: mean grey {verdict.mean:.1f} is under 75"


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("sigma", [0, 3, 8])
def test_flat_frames_are_rejected_and_never_scored(level, sigma):
    verdict = judge(noisy(np.full((480, 640, 3), level), sigma), LIMITS)
    assert (verdict.accepted, verdict.brisque) == (False, None)


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (39, 39)])
def test_tiny_frames_are_rejected(shape):
    assert "too small" in faults(noisy(np.full((*shape, 3), 128), 40))


@pytest.mark.parametrize("blur", [lambda p: cv2.GaussianBlur(p, (0, 0), 8), lambda p: cv2.blur(p, (25, 1))])
def test_blur_that_noise_hides_from_brisque_is_rejected(data, blur):
    photo = read_photo(data / "realsense/cartons/medium_box_color.png")
    assert faults(photo) == []
    assert faults(noisy(blur(photo))) == ["blurred"]


def test_blocky_compression_is_rejected():
    assert "distorted" in faults(
        cv2.imdecode(cv2.imencode(".jpg", scene(), [cv2.IMWRITE_JPEG_QUALITY, 5])[1], 1)
    )


@pytest.mark.parametrize(("peak", "expected"), [(20, True), (21, False), (234, False), (235, True)])
def test_a_histogram_that_peaks_near_an_end_calls_for_equalising(peak, expected):
    picture = scene()
    picture[:20] = peak
    verdict = judge(picture, GateLimits(max_brisque=100))
    assert (verdict.peak, verdict.needs_equalising) == (peak, expected)


def test_equalising_spreads_lightness_and_keeps_hue():
    dim = (scene() // 4 + np.array([10, 20, 60])).astype(np.uint8)
    before, after = (cv2.cvtColor(picture, cv2.COLOR_BGR2LAB).astype(int) for picture in (dim, equalise(dim)))
    assert after[..., 0].std() > 1.3 * before[..., 0].std()
    assert np.abs(after[..., 1:] - before[..., 1:]).mean() < 1


def test_a_long_thin_picture_is_judged():
    assert judge(np.tile(scene()[100:140], (1, 30, 1)), GateLimits()).edge_width >= 1
