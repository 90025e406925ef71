"""Settings that are possible, but more likely a slip. They are found even in a file with other faults."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from steel_inventory.devices.lights.pwm import BANDS_UNDER_HZ
from steel_inventory.domain.errors import InputError
from steel_inventory.rigs.setup.reading import read_values

_FARTHEST_MOUNT_M = 10.0
_SMALL_ANGLES_IN_DEGREES = (2, 4, 5, 6)  # larger ones are refused; 1 and 3 may well be radians


def likely_slips(rig_file: Path) -> list[tuple[str, str]]:
    """Each one's setting, and what is odd about it."""
    try:
        values = read_values(rig_file)
    except InputError:
        return []
    return [
        (setting, doubt) for setting, numbers in _numbers(values, "") if (doubt := _doubt(setting, numbers))
    ]


def _doubt(setting: str, numbers: list[float]) -> str:
    largest = max(map(abs, numbers), default=0)
    if setting.endswith(".frequency_hz") and largest < BANDS_UNDER_HZ:
        return f"{largest:g} Hz draws bands unless the LED driver smooths it; use {BANDS_UNDER_HZ} or more"
    if setting.endswith(".xyz_m") and largest > _FARTHEST_MOUNT_M:
        return f"{largest:g} looks like millimetres; give metres"
    if setting.endswith(".rpy_rad") and largest in _SMALL_ANGLES_IN_DEGREES:
        return f"{largest:g} looks like degrees; give radians"
    return ""


def _numbers(value: Any, setting: str) -> Iterator[tuple[str, list[float]]]:
    """Every setting that is a number or a list of numbers."""
    with suppress(TypeError, ValueError):
        yield setting, [float(each) for each in (value if isinstance(value, list) else [value])]
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _numbers(inner, f"{setting}.{key}".lstrip("."))
