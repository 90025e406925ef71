"""One camera's picture of a place, and what was made of it."""

from dataclasses import dataclass, field, replace

from steel_inventory.domain.arrays import Color, Depth
from steel_inventory.domain.bars import BarCount
from steel_inventory.domain.classification import Classification
from steel_inventory.domain.counting_area import CountingArea
from steel_inventory.domain.frames import Frame
from steel_inventory.domain.grid import Grid
from steel_inventory.domain.lens import Intrinsics
from steel_inventory.domain.pieces import PieceCount
from steel_inventory.domain.verdict import Verdict


@dataclass(frozen=True)
class View:
    camera: str
    stamp_ns: int = 0
    frame_id: str = ""
    lens: Intrinsics | None = None  # of its pictures at the size at which they are kept
    pose: tuple[float, ...] = ()  # 4x4 by rows, from the optical frame to the location's; or none
    has_depth: bool = False
    simulated: bool = False
    gate: Verdict | None = None
    area: CountingArea | None = None  # where its bars are counted
    focus: tuple[float, ...] = ()  # the part of its width to look at, if the rest shows other items
    classification: Classification | None = None  # a rig asks no model about a view that the gate rejected
    bars: BarCount | None = None
    pieces: PieceCount | None = None  # of a top view, as is the grid that its pixels lie on
    grid: Grid | None = None
    # The names of its files, in the ledger or in a folder.
    picture: str = ""
    depth_picture: str = ""
    marked: str = ""
    # Its pixels, while they are in memory. No conversion carries them.
    frame: Frame | None = field(default=None, compare=False, repr=False)

    @staticmethod
    def of(camera: str, frame: Frame, gate: Verdict | None = None) -> "View":
        return View(camera, gate=gate).showing(frame)

    @property
    def is_accepted(self) -> bool:
        return self.gate is None or self.gate.accepted

    @property
    def pixels(self) -> Frame:
        assert self.frame is not None, "a stored view's pictures are in the ledger"
        return self.frame

    def showing(self, frame: Frame) -> "View":
        return replace(
            self,
            frame=frame,
            stamp_ns=frame.stamp_ns,
            frame_id=frame.frame_id,
            lens=frame.intrinsics,
            pose=() if frame.pose is None else tuple(frame.pose.ravel().tolist()),
            has_depth=frame.depth is not None,
            simulated=frame.simulated,
        )

    def frame_of(self, color: Color, depth: Depth | None) -> Frame:
        """Its stored pictures as a frame again."""
        import numpy as np

        pose = np.reshape(self.pose, (4, 4)) if self.pose else None
        return Frame(color, depth, self.lens, self.stamp_ns, self.frame_id, self.camera, self.simulated, pose)
