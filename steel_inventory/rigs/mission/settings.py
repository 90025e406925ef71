"""The rig file's `mission` section."""

from pydantic import Field, model_validator

from steel_inventory.domain.validation import StrictModel

PARKED_TOPIC = "mission/parked"


class LiftSettings(StrictModel):
    joint: str = "lift"
    travel_m: float = 0.0  # the joint's position while the AGV drives
    floor_m: float = 0.0  # its position for a shelf at height 0
    lowest_m: float = Field(default=0.0, ge=-20, le=20)
    highest_m: float = Field(ge=-20, le=20)
    speed_m_per_sec: float = Field(default=0.2, gt=0, le=10)  # the peak of a move
    tolerance_m: float = Field(default=0.005, gt=0)
    stall_sec: float = Field(default=2.0, gt=0, le=30)
    trajectory_topic: str = "lift_controller/joint_trajectory"
    joint_states_topic: str = "joint_states"

    @model_validator(mode="after")
    def _travels_within_its_range(self) -> "LiftSettings":
        if not self.lowest_m <= self.travel_m <= self.highest_m:
            raise ValueError("travel_m must lie between lowest_m and highest_m")
        return self


class MissionSettings(StrictModel):
    navigate_action: str = "navigate_to_pose"
    map_frame: str = Field(default="map", min_length=1)
    vehicle_says_parked: bool = True  # on arm.parked_topic; otherwise Nav2's arrival alone counts
    lift: LiftSettings | None = None
    drive_timeout_sec: float = Field(default=600.0, gt=0)
    sweep_timeout_sec: float = Field(default=600.0, gt=0)
    max_faults_in_a_row: int = Field(default=5, ge=1)  # of the rig itself; then it pauses
    resumes_after_restart: bool = True  # otherwise it comes back paused
