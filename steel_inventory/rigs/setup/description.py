"""A rig's frames as one tree of joints, for TF and as a URDF.

The root is the head: the frame that the cameras' mounts name. The base and the location hang from it, so the
vehicle's own TF tree can give the head a parent and no frame ends up with two.
"""

from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from steel_inventory.domain.poses import OPTICAL_RPY_RAD
from steel_inventory.rigs.setup.cameras import CameraSettings
from steel_inventory.rigs.setup.file import Rig
from steel_inventory.rigs.setup.geometry import Placement, Vector

BASE_FRAME, LOCATION_FRAME = "rig_base", "location"
_DEFAULT_HEAD_FRAME = "rig_head"
_WITHOUT_MOUNT = {"front": Placement(), "down": Placement(rpy_rad=(0.0, 1.5708, 0.0))}
_L515_RADIUS_M, _L515_THICKNESS_M = 0.0305, 0.026
_SHELF_THICKNESS_M = 0.01


@dataclass(frozen=True)
class Joint:
    parent: str
    child: str
    placement: Placement = Placement()  # noqa: RUF009
    kind: Literal["fixed", "prismatic", "floating"] = "fixed"
    axis: Vector = (0.0, 0.0, 0.0)


class RigDescription:
    def __init__(self, rig: Rig, namespace: str = "") -> None:
        self._rig = rig
        self._prefix = f"{namespace.strip('/')}/".lstrip("/")
        # One camera may be mounted on another. Any other parent is a root.
        on_cameras = {
            self.frame(name) for camera in rig.cameras for name in (camera.link_frame, camera.optical_frame)
        }
        parents = [self.frame(camera.mount.parent_frame) for camera in rig.cameras if camera.mount]
        roots = [parent for parent in dict.fromkeys(parents) if parent not in on_cameras]
        self._head, *self._other_roots = roots or [self.frame(_DEFAULT_HEAD_FRAME)]

    def frame(self, name: str) -> str:
        """With the rig's namespace, unless it has it already or a leading slash marks it as shared."""
        if name.startswith("/"):
            return name.lstrip("/")
        return self._prefix + name.removeprefix(self._prefix)

    def camera_joints(self, camera: CameraSettings) -> list[Joint]:
        link = self.frame(camera.link_frame)
        parent = self.frame(camera.mount.parent_frame) if camera.mount else self._head
        return [
            Joint(parent, link, camera.mount or _WITHOUT_MOUNT[camera.looks]),
            Joint(link, self.frame(camera.optical_frame), Placement(rpy_rad=OPTICAL_RPY_RAD)),
        ]

    def base_joints(self) -> list[Joint]:
        base, (x, y, z) = self.frame(BASE_FRAME), self._rig.arm.axis
        # Seen from the head, the base slides backwards.
        slide = Joint(self._head, base, kind="prismatic", axis=(-x, -y, -z))
        joints = [slide if self._rig.kind == "agv" else Joint(self._head, base)]
        if self._rig.location:
            joints.append(Joint(base, self.frame(LOCATION_FRAME), self._rig.location))
        return [joint for joint in joints if joint.child not in (self._head, *self._other_roots)]

    def urdf(self) -> str:
        rig, robot = self._rig, ElementTree.Element("robot", name=self._rig.name)
        joints = [
            *self.base_joints(),
            *(Joint(self._head, root, kind="floating") for root in self._other_roots),
            *(joint for camera in rig.cameras for joint in self.camera_joints(camera)),
        ]
        links = {
            name: ElementTree.SubElement(robot, "link", name=name)
            for name in (self._head, *(joint.child for joint in joints))
        }
        for camera in rig.cameras:
            body = {"radius": str(_L515_RADIUS_M), "length": str(_L515_THICKNESS_M)}
            _add_shape(links[self.frame(camera.optical_frame)], "cylinder", body, _L515_THICKNESS_M)
        if rig.location:
            shelf = {"size": _numbers((*rig.location.size_m[:2], _SHELF_THICKNESS_M))}
            _add_shape(links[self.frame(LOCATION_FRAME)], "box", shelf, _SHELF_THICKNESS_M)
        for joint in joints:
            self._add_joint(robot, joint)
        ElementTree.indent(robot)
        return ElementTree.tostring(robot, encoding="unicode")

    def _add_joint(self, robot: ElementTree.Element, joint: Joint) -> None:
        arm, placement = self._rig.arm, joint.placement
        name = arm.joint if joint.kind == "prismatic" else f"{joint.child}_joint"
        element = ElementTree.SubElement(robot, "joint", name=name, type=joint.kind)
        ElementTree.SubElement(element, "parent", link=joint.parent)
        ElementTree.SubElement(element, "child", link=joint.child)
        ElementTree.SubElement(
            element, "origin", xyz=_numbers(placement.xyz_m), rpy=_numbers(placement.rpy_rad)
        )
        if joint.kind == "prismatic":
            travel = (arm.stowed_m, *arm.stops_m)
            limits = {
                "lower": min(travel),
                "upper": max(travel),
                "velocity": arm.speed_m_per_sec,
                "effort": 0,
            }
            ElementTree.SubElement(element, "axis", xyz=_numbers(joint.axis))
            ElementTree.SubElement(element, "limit", {key: str(value) for key, value in limits.items()})


def _add_shape(link: ElementTree.Element, shape: str, size: dict[str, str], thickness_m: float) -> None:
    """It lies just behind the frame's xy plane."""
    visual = ElementTree.SubElement(link, "visual")
    ElementTree.SubElement(visual, "origin", xyz=_numbers((0.0, 0.0, -thickness_m / 2)))
    ElementTree.SubElement(ElementTree.SubElement(visual, "geometry"), shape, size)
    material = ElementTree.SubElement(visual, "material", name="grey")
    ElementTree.SubElement(material, "color", rgba="0.6 0.6 0.6 1")


def _numbers(values: Vector) -> str:
    return " ".join(str(value + 0.0) for value in values)
