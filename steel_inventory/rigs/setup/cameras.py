"""The rig file's cameras."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from steel_inventory.devices.realsense.settings import L515Settings, RecordingSettings
from steel_inventory.domain.validation import SettingsPath, StrictModel
from steel_inventory.rigs.setup.geometry import Mount


def _a_ros_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
        raise ValueError(
            f"'{name}' must start with a letter, and have only A to Z, digits and single underscores"
        )
    return name


RosName = Annotated[str, AfterValidator(_a_ros_name)]


class ImageTopics(StrictModel):
    color_topic: str = ""
    depth_topic: str = ""  # aligned to colour; leave it out to work on colour alone
    info_topic: str = ""
    slop_sec: float = Field(default=0.02, gt=0, le=1)  # how far a pair's stamps may differ


class TopicSource(ImageTopics):
    type: Literal["topics"]
    color_topic: str = Field(min_length=1)
    latency_sec: float = Field(
        default=0.15, ge=0, le=2
    )  # from the start of an exposure to its message's arrival


class BagSource(StrictModel):
    type: Literal["bag"]
    path: SettingsPath


class PhotoSource(StrictModel):
    type: Literal["photos"]
    paths: tuple[SettingsPath, ...] = Field(min_length=1)


class SimulatedSource(StrictModel):
    type: Literal["simulated"]


class CameraSettings(StrictModel):
    name: RosName
    looks: Literal["down", "front"] = "down"
    source: L515Settings | RecordingSettings | TopicSource | BagSource | PhotoSource | SimulatedSource = (
        Field(discriminator="type")
    )
    mount: Mount | None = None

    @property
    def link_frame(self) -> str:
        return f"{self.name}_link"

    @property
    def optical_frame(self) -> str:
        return f"{self.name}_color_optical_frame"

    @model_validator(mode="after")
    def _does_not_hear_itself(self) -> "CameraSettings":
        source = self.source
        if (
            isinstance(source, TopicSource)
            and source.color_topic.strip("/") == f"{self.name}/color/image_raw"
        ):
            raise ValueError(f"the rig itself publishes {source.color_topic}; give this camera another name")
        return self
