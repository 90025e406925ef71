from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from steel_inventory.domain.poses import pose_from
from steel_inventory.rigs.setup.description import RigDescription
from steel_inventory.rigs.setup.file import Rig, read_rig

CONFIG = Path(__file__).parents[2] / "config"


def poses_in_root(urdf, slide_m=0.0):
    """Each link's pose, from the URDF alone. It fails unless the links form one tree."""
    robot = ElementTree.fromstring(urdf)
    links = [link.get("name") for link in robot.iter("link")]
    joints = {joint.find("child").get("link"): joint for joint in robot.iter("joint")}
    assert len(joints) == len(robot.findall("joint")) == len(set(links)) - 1

    def pose(link):
        if link not in joints:
            return np.eye(4)
        joint = joints[link]
        xyz, rpy = (np.array(joint.find("origin").get(key).split(), float) for key in ("xyz", "rpy"))
        if joint.get("type") == "prismatic":
            xyz += slide_m * np.array(joint.find("axis").get("xyz").split(), float)
        assert joint.find("parent").get("link") in links
        return pose(joint.find("parent").get("link")) @ pose_from(xyz, rpy)

    return {link: pose(link) for link in links}


def rig_with(*parents, **settings):
    cameras = [
        {"name": f"c{index}", "source": {"type": "simulated"}, "mount": parent and {"parent_frame": parent}}
        for index, parent in enumerate(parents)
    ]
    return Rig(cameras=cameras, **settings)


@pytest.mark.parametrize(("name", "slide_m"), [("agv", 0.75), ("manual_rig", 0), ("gateway", 0)])
def test_the_urdf_puts_each_camera_where_the_views_poses_do(name, slide_m):
    rig = read_rig(CONFIG / f"{name}.yaml")
    poses = poses_in_root(RigDescription(rig, "/site/agv_7").urdf(), slide_m)
    assert all(link.startswith("site/agv_7/") for link in poses)
    for camera in rig.cameras:
        in_location = (
            np.linalg.inv(poses["site/agv_7/location"]) @ poses[f"site/agv_7/{camera.optical_frame}"]
        )
        assert in_location == pytest.approx(rig.camera_pose(camera.name, slide_m))
        assert in_location[2, 3] == pytest.approx(1.1)


@pytest.mark.parametrize(
    "parents", [(None, None), ("head", None), ("head", "c0_link"), ("head", "mast"), ("rig_base",)], ids=str
)
def test_a_rig_without_a_location_or_mounts_is_still_one_tree(parents):
    poses = poses_in_root(RigDescription(rig_with(*parents)).urdf())
    assert {"rig_base", *(f"c{index}_color_optical_frame" for index in range(len(parents)))} <= set(poses)


def test_the_vehicles_own_frame_is_never_given_a_parent():
    description = RigDescription(rig_with("arm_head"), "agv_7")
    assert [(joint.parent, joint.child) for joint in description.base_joints()] == [
        ("agv_7/arm_head", "agv_7/rig_base")
    ]
    assert [description.frame(name) for name in ("agv_7/arm_head", "/map")] == ["agv_7/arm_head", "map"]
