"""Configuring a camera and starting its streams."""

from collections.abc import Callable
from typing import Any

from steel_inventory.devices.realsense.settings import L515Settings, RecordingSettings
from steel_inventory.domain.errors import DeviceError


def start_l515(
    sdk: Any, context: Any, serial: str, settings: L515Settings, on_notification: Callable[[Any], None]
) -> tuple[Any, Any]:
    """The running pipeline and its device."""
    config = sdk.config()
    config.enable_device(serial)
    config.enable_stream(sdk.stream.color, 1920, 1080, sdk.format.bgr8, 30)
    config.enable_stream(sdk.stream.depth, 1024, 768, sdk.format.z16, 30)
    pipeline = sdk.pipeline(context)
    # Each lookup makes a new device object. Only this one will stream, and so hear the firmware.
    device = config.resolve(sdk.pipeline_wrapper(pipeline)).get_device()
    option, depth, color = sdk.option, device.first_depth_sensor(), device.first_color_sensor()
    depth.set_notifications_callback(on_notification)
    # Before the laser starts, and either way: sync is off after every reset, but outlasts a process.
    _set(depth, option.inter_cam_sync_mode, settings.external_trigger, "external_trigger")
    _set(depth, option.visual_preset, int(getattr(sdk.l500_visual_preset, settings.preset)), "preset")
    pipeline.start(config)
    try:
        # Opening depth applies the preset again, so what differs from the preset comes after.
        _set(depth, option.min_distance, settings.min_distance_mm, "min_distance_mm")
        # Any automatic mode would undo the LED's corrections.
        _set(color, option.enable_auto_exposure, 0, "auto exposure")
        _set(color, option.auto_exposure_priority, 0, "auto exposure priority")
        _set(color, option.enable_auto_white_balance, 0, "auto white balance")
        _set(color, option.exposure, settings.exposure, "exposure")
        _set(color, option.gain, settings.gain, "gain")
        _set(color, option.white_balance, settings.white_balance_k, "white_balance_k")
    except (DeviceError, RuntimeError):
        pipeline.stop()
        raise
    return pipeline, device


def start_recording(sdk: Any, context: Any, settings: RecordingSettings) -> Any:
    if not settings.path.is_file():
        raise DeviceError(f"{settings.path}: no such recording; correct the rig file")
    config = sdk.config()
    config.enable_device_from_file(str(settings.path), True)
    config.enable_stream(sdk.stream.color)
    config.enable_stream(sdk.stream.depth)
    pipeline = sdk.pipeline(context)
    pipeline.start(config)
    return pipeline


def _set(sensor: Any, option: Any, value: float, name: str) -> None:
    if not sensor.supports(option):
        raise DeviceError(f"its firmware has no {name}; update it to 1.5.8.1")
    allowed = sensor.get_option_range(option)
    if not allowed.min <= value <= allowed.max:
        raise DeviceError(
            f"{name} {value} is outside {allowed.min:g} to {allowed.max:g}; correct the rig file"
        )
    sensor.set_option(option, float(value))
    if abs((taken := sensor.get_option(option)) - value) > allowed.step / 2:
        raise DeviceError(f"{name} was set to {value} but reads {taken:g}; replug the camera")
