"""One YAML file describes a rig. The nodes, `doctor` and the command line read it the same way."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import parse_qs, urlsplit

from platformdirs import user_data_path
from pydantic import AfterValidator, Field, model_validator

from steel_inventory.devices.realsense.settings import L515Settings
from steel_inventory.domain.area_settings import AreaSettings
from steel_inventory.domain.arrays import Array
from steel_inventory.domain.poses import OPTICAL_IN_BODY, pose_from
from steel_inventory.domain.validation import SettingsPath, StrictModel, validated
from steel_inventory.perception.quality.gate import GateLimits
from steel_inventory.rigs.arm import ArmSettings
from steel_inventory.rigs.capture import CaptureSettings
from steel_inventory.rigs.gateway import GatewaySettings
from steel_inventory.rigs.mission.settings import PARKED_TOPIC, MissionSettings
from steel_inventory.rigs.setup.cameras import CameraSettings
from steel_inventory.rigs.setup.geometry import Axis, LocationBox, Placement
from steel_inventory.rigs.setup.label_place import LabelPlace
from steel_inventory.rigs.setup.light import LightSettings
from steel_inventory.rigs.setup.metrics import MetricsSettings
from steel_inventory.rigs.setup.models import ClassifierSettings, CounterSettings
from steel_inventory.rigs.setup.reading import RigName, read_values

PRACTICE_LEDGER = "practice.db"
_NODE_NAMES = ("bar_counter", "classifier", "gateway", "light", "manual_rig", "simulator", "sweep")


def _a_url_without_password(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme != "postgresql":
        raise ValueError("must look like postgresql://USER@HOST/DATABASE")
    if parts.password or "password" in parse_qs(parts.query):
        raise ValueError("settings show as ROS parameters, so put the password in ~/.pgpass")
    return url


class Counting(AreaSettings):
    camera: str
    frames: int = Field(default=2, ge=1, le=10)  # looks at the bars, which are counted together
    from_one_stop: bool = False  # instead of one look a stop


class ManualSettings(StrictModel):
    stops: int = Field(default=7, ge=1, le=100)
    axis: Axis = (1.0, 0.0, 0.0)  # along which the frame is moved from stop to stop
    step_m: float = Field(default=0.15, gt=0, le=2)


class Rig(StrictModel):
    kind: Literal["agv", "gateway", "manual_rig"] = "agv"
    name: RigName = "rig"
    data_folder: SettingsPath | None = None  # for the ledger and collected pairs
    central_ledger: Annotated[str, AfterValidator(_a_url_without_password)] | None = None
    cameras: tuple[CameraSettings, ...] = ()
    location: LocationBox | None = None  # without it, views have no pose
    label: LabelPlace = LabelPlace()
    light: LightSettings | None = None
    gate: GateLimits = GateLimits()
    capture: CaptureSettings = CaptureSettings()
    counting: Counting | None = None
    classifier: ClassifierSettings = ClassifierSettings()
    learns_from_people: bool = True  # counts that they confirm on sweeps become references
    takes_released_models: bool = True  # otherwise it keeps the models that this file names
    counter: CounterSettings = CounterSettings()
    metrics: MetricsSettings | None = None  # for Prometheus; without it nothing listens
    arm: ArmSettings = ArmSettings()
    mission: MissionSettings | None = None  # without it, the site's fleet software drives
    gateway: GatewaySettings = GatewaySettings()
    manual_rig: ManualSettings = ManualSettings()

    @property
    def is_simulated(self) -> bool:
        return any(camera.source.type == "simulated" for camera in self.cameras)

    def ledger_file(self, sim_time: bool = False) -> Path:
        """Only a rig whose every camera is live writes to the real stock."""
        is_live = not sim_time and all(camera.source.type in ("l515", "topics") for camera in self.cameras)
        return (self.data_folder or user_data_path("steel_inventory")) / (
            "ledger.db" if is_live else PRACTICE_LEDGER
        )

    @property
    def own_folder(self) -> Path:
        """Simulated results are kept apart from the real ones, wherever those go."""
        folder = self.data_folder or user_data_path("steel_inventory")
        return folder / ("simulated_rigs" if self.is_simulated else "rigs") / self.name

    @property
    def own_classifier(self) -> ClassifierSettings:
        """What a rig is taught of the generated warehouse stays apart from the site's real items."""
        if self.is_simulated and self.location and not self.classifier.site:
            return self.classifier.model_copy(update={"site": self.own_folder / "classifier"})
        return self.classifier

    @property
    def parked_topic(self) -> str:
        """The signal that lets the arm out. A mission gives it only while the vehicle's own is true."""
        return PARKED_TOPIC if self.mission else self.arm.parked_topic

    @property
    def stops_m(self) -> tuple[float, ...]:
        """How far along its axis the head is at each stop."""
        if self.kind == "manual_rig":
            return tuple(stop * self.manual_rig.step_m for stop in range(self.manual_rig.stops))
        return self.arm.stops_m if self.kind == "agv" else (0.0,)

    @property
    def plan(self) -> list[list[str]]:
        """The cameras of each stop. Front cameras look once, from the first."""
        stops = len(self.stops_m)
        return [[c.name for c in self.cameras if c.looks == "down" or stop == 0] for stop in range(stops)]

    def camera_pose(self, name: str, slide_m: float) -> Array | None:
        """From a camera's optical frame to the location's, with the head this far along its axis."""
        mount = next(camera.mount for camera in self.cameras if camera.name == name)
        if mount is None or self.location is None:
            return None
        return self.location.from_base(pose_from(self._slid_by(slide_m)) @ mount.pose @ OPTICAL_IN_BODY)

    def camera_step(self, name: str, slide_m: float) -> Array:
        """How a camera moves, in its own optical frame, when the head slides this far."""
        mount = next(camera.mount for camera in self.cameras if camera.name == name) or Placement()
        step: Array = (mount.pose @ OPTICAL_IN_BODY)[:3, :3].T @ self._slid_by(slide_m)
        return step

    def _slid_by(self, slide_m: float) -> list[float]:
        return [slide_m * part for part in (self.arm.axis if self.kind == "agv" else self.manual_rig.axis)]

    @model_validator(mode="after")
    def _fits_together(self) -> "Rig":
        names = [camera.name for camera in self.cameras]
        serials = [c.source.serial.lower() for c in self.cameras if isinstance(c.source, L515Settings)]
        nodes = (*_NODE_NAMES, "mission") if self.mission else _NODE_NAMES
        for what, values in (("name", [*names, *nodes]), ("serial", serials)):
            for value, uses in Counter(values).items():
                if uses > 1:
                    raise ValueError(f"cameras: the {what} {value} is taken")
        if self.location and (unmounted := [c.name for c in self.cameras if c.mount is None]):
            raise ValueError(f"cameras: with a location, {', '.join(unmounted)} must have a mount")
        if self.location and len({c.mount.parent_frame for c in self.cameras if c.mount}) > 1:
            raise ValueError("cameras: with a location, every mount must have the same parent_frame")
        counting = self.counting.camera if self.counting else ""
        for key, name in (("counting.camera", counting), ("gateway.watch_camera", self.gateway.watch_camera)):
            if name and name not in names:
                raise ValueError(f"{key}: {name} is not one of the cameras ({', '.join(names)})")
        for camera in self.cameras:
            if camera.name == self.gateway.watch_camera and getattr(camera.source, "external_trigger", False):
                raise ValueError(
                    f"gateway.watch_camera: {camera.name} needs every frame, so it cannot be triggered"
                )
        if self.mission and self.kind != "agv":
            raise ValueError("mission: only a rig of `kind: agv` can drive")
        lift = self.mission.lift if self.mission else None
        sections = [each for each in (self.arm, self.gateway, self.mission, lift) if each]
        topics = [value for each in sections for key, value in each if key.endswith(("_topic", "_action"))]
        if self.is_simulated and any(topic.startswith("/") for topic in topics):
            raise ValueError("a simulated rig's topics must be relative, to keep it away from real hardware")
        if names and self.kind != "gateway":
            if not all(self.plan):
                raise ValueError("cameras: a rig with several stops needs a camera that looks down")
            if sum(counting in cameras for cameras in self.plan) > 1:
                raise ValueError(
                    f"counting.camera: {counting} moves from stop to stop; it must look to the front"
                )
        return self


def read_rig(path: Path | None) -> Rig:
    """The defaults, without a file."""
    return Rig() if path is None else validated(Rig, read_values(path), path)
