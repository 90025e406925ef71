"""Opening the cameras that need no ROS."""

from steel_inventory.devices.camera import CameraSource
from steel_inventory.devices.photo_camera import PhotoCamera
from steel_inventory.devices.realsense.camera import RealSenseCamera
from steel_inventory.devices.realsense.settings import L515Settings, RecordingSettings
from steel_inventory.rigs.setup.cameras import BagSource, CameraSettings, PhotoSource


def open_camera(camera: CameraSettings, timeout_sec: float) -> CameraSource | None:
    """None for a source that exists only among running nodes."""
    source = camera.source
    if isinstance(source, L515Settings | RecordingSettings):
        return RealSenseCamera(source, camera.optical_frame, timeout_sec)
    if isinstance(source, BagSource):
        from steel_inventory.devices.bag import BagCamera  # 10 MB that live cameras can do without

        return BagCamera(source.path)
    return PhotoCamera(source.paths) if isinstance(source, PhotoSource) else None
