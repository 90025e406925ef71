"""Loading the SDK, checking it, and explaining its errors."""

import importlib
from typing import Any

from steel_inventory.domain.errors import DeviceError

LAST_WITH_L515 = (2, 54, 2)
_INSTALL = (
    "pip install pyrealsense2==2.54.2.5684 (Python 3.10 or 3.11 on x86_64), or build librealsense 2.54.2"
)


def load_sdk() -> Any:
    try:
        sdk = importlib.import_module("pyrealsense2")
    except ImportError as error:
        cure = "sudo apt install libusb-1.0-0" if "libusb" in str(error) else _INSTALL
        raise DeviceError(f"the RealSense SDK does not load ({error}); run {cure}") from error
    # The wheel keeps its version in the inner module; a build from source has no outer one.
    return getattr(sdk, "pyrealsense2", sdk)


def check_version(sdk: Any) -> str:
    version = str(sdk.__version__)
    if tuple(int(part) for part in version.split(".")[:3]) > LAST_WITH_L515:
        raise DeviceError(f"RealSense SDK {version} is too new to know the L515; run {_INSTALL}")
    return version


def check_usb(sdk: Any, device: Any) -> str:
    descriptor = sdk.camera_info.usb_type_descriptor
    usb = str(device.get_info(descriptor)) if device.supports(descriptor) else "unknown"
    if usb.startswith(("1", "2")):
        raise DeviceError(
            f"the link is USB {usb}, too slow for these streams; use a USB 3 port, cable and hub"
        )
    return usb


def explained(error: RuntimeError) -> DeviceError:
    """The SDK raises RuntimeError for everything."""
    text = " ".join(str(error).split())
    if "busy" in text or "failed to set power state" in text:
        return DeviceError(f"the device is busy ({text}); stop the other program or node that uses it")
    if "Couldn't resolve requests" in text:
        return DeviceError(
            "it does not offer 1920x1080 colour with 1024x768 depth; check that it is an L515 on USB 3"
        )
    return DeviceError(f"the SDK failed ({text}); replug the camera if this repeats")
