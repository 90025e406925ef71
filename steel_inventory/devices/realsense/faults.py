"""What a silent stream or a firmware notification means, and its cure."""

from steel_inventory.domain.errors import DeviceError

TRIGGER_ABSENT = "no depth while waiting for the external trigger; check its generator and the sync cable"
UNPLUGGED = "it was unplugged or lost power; plug it in again and it restarts by itself"
CLOCK_WRAPPED = (
    "its clock wrapped, as it does every 71 minutes; nothing to do, since stamps come from the computer"
)

# Parts of the firmware's texts after which the stream stays down, with their cures.
_FATAL = {
    "Critical temperature": "let it cool and give it air",
    "Fall detected": "move the arm more gently",
    "Fatal error": "replace the camera if this repeats",
}
_PASSING = {"temperature": "give it air", "saturation": "tilt it away from mirror-like steel or sunlight"}


class NeedsReset(DeviceError):
    """A fault that restarting the streams does not cure."""


def from_notification(description: str) -> DeviceError:
    text = " ".join(description.split())
    for part, cure in _FATAL.items():
        if part in text:
            return NeedsReset(f"the firmware reports '{text}'; it is being reset, {cure}")
    cure = next((cure for part, cure in _PASSING.items() if part in text), "replug it if this repeats")
    return DeviceError(f"the firmware reports '{text}'; {cure}")


def from_silence(color_runs: bool, seconds: float) -> NeedsReset:
    what = "depth is frozen while colour runs" if color_runs else f"no frames for {seconds:g} s"
    return NeedsReset(f"{what}; it is being reset, replug it if this repeats")


def reset_failed(fault: DeviceError, error: RuntimeError) -> str:
    return f"{str(fault).partition(';')[0]}, and the reset failed ({error}); unplug it and plug it in again"
