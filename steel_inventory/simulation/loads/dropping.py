"""Pieces fall and settle, in MuJoCo. The floor is z = 0."""

from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from steel_inventory.domain.arrays import Array
from steel_inventory.simulation.loads.piece import Piece

_STEP_S, _STEPS_A_ROUND = 0.005, 10
_FASTEST_M_PER_S = 1.6  # faster pieces pass through thin ones within a step
_STILL_M_PER_S = 0.03
_ITERATIONS = 40  # with a third of these, friction gives way and heaps settle 8 % lower


@dataclass(frozen=True)
class Setting:
    friction: float = 0.7
    walls_m: tuple[float, float] | None = None  # the length and width between them
    pull: float = 0.0  # towards the middle, as a share of the weight
    longest_s: float = 1.5
    collide: bool = True  # with each other


def any_orientations(count: int, random: np.random.Generator) -> Array:
    poses = np.tile(np.eye(4), (count, 1, 1))
    poses[:, :3, :3] = Rotation.from_quat(random.normal(size=(count, 4))).as_matrix()
    return poses


def settled(piece: Piece, poses: Array, setting: Setting) -> Array:
    """Where copies of the piece come to rest from these poses."""
    model = mujoco.MjModel.from_xml_string(_world(piece, len(poses), setting))
    state = mujoco.MjData(model)
    places, speeds = state.qpos.reshape(-1, 7), state.qvel.reshape(-1, 6)
    places[:, :3], places[:, 3:] = poses[:, :3, 3], _quaternions(poses)
    rounds = round(setting.longest_s / _STEP_S / _STEPS_A_ROUND)
    for done in range(rounds):
        is_pulled = setting.pull > 0 and done < 0.7 * rounds
        inwards = -places[:, :2] / np.maximum(np.linalg.norm(places[:, :2], axis=1, keepdims=True), 0.05)
        state.xfrc_applied[1:, :2] = is_pulled * setting.pull * 9.81 * model.body_mass[1] * inwards
        mujoco.mj_step(model, state, _STEPS_A_ROUND)
        speeds[:, :3] = speeds[:, :3].clip(-_FASTEST_M_PER_S, _FASTEST_M_PER_S)
        speeds[:, 3:] *= 0.9  # or round pieces would roll for ever
        motion = np.linalg.norm(speeds[:, :3], axis=1) + piece.radius_m * np.linalg.norm(
            speeds[:, 3:], axis=1
        )
        if done > 3 and not is_pulled and np.sort(motion)[-1 - len(motion) // 12] < _STILL_M_PER_S:
            break
    rested = np.tile(np.eye(4), (len(poses), 1, 1))
    rested[:, :3, 3], rested[:, :3, :3] = (
        places[:, :3],
        Rotation.from_quat(places[:, [4, 5, 6, 3]]).as_matrix(),
    )
    return rested


def resting_poses(piece: Piece, count: int, random: np.random.Generator) -> Array:
    """As the piece lands when dropped alone, each above the origin."""
    poses = any_orientations(count, random)
    poses[:, 2, 3] = 0.01 - (poses[:, 2, :3] @ piece.corners.T).min(axis=1)
    poses = settled(piece, poses, Setting(collide=False))
    poses[:, :2, 3] = 0
    poses[:, 2, 3] = -(poses[:, 2, :3] @ piece.corners.T).min(axis=1)
    return poses


def _quaternions(poses: Array) -> Array:
    return np.asarray(Rotation.from_matrix(poses[..., :3, :3]).as_quat()[..., [3, 0, 1, 2]])


def _numbers(values: Array | tuple[float, ...]) -> str:
    return " ".join(f"{value:.6f}" for value in np.ravel(values))


def _world(piece: Piece, count: int, setting: Setting) -> str:
    meshes, geoms = "", ""
    for index, part in enumerate(piece.parts):
        form = f'size="{_numbers(part.size)}"'
        if part.kind == "mesh":
            meshes += f'<mesh name="part{index}" vertex="{_numbers(part.corners)}"/>'
            form = f'mesh="part{index}"'
        place = f'pos="{_numbers(part.pose[:3, 3])}" quat="{_numbers(_quaternions(part.pose))}"'
        geoms += f'<geom type="{part.kind}" {form} {place} conaffinity="{int(setting.collide)}"/>'
    planes = '<geom type="plane" size="0 0 1"/>'
    if setting.walls_m:
        for inwards in np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]):
            at = -inwards * (*setting.walls_m, 0) / 2
            planes += f'<geom type="plane" size="0 0 1" pos="{_numbers(at)}" zaxis="{_numbers(inwards)}"/>'
    return f"""<mujoco>
      <size memory="200M"/>
      <option timestep="{_STEP_S}" solver="CG" iterations="{_ITERATIONS}" ls_iterations="6"
              tolerance="1e-6" jacobian="sparse"/>
      <default><geom friction="{setting.friction}" solref="{2.4 * _STEP_S} 1"/></default>
      <asset>{meshes}</asset>
      <worldbody>{planes}{f"<body><freejoint/>{geoms}</body>" * count}</worldbody>
    </mujoco>"""
