# The simulated AGV with a lift, driving itself. docs/missions.md says how to start it.

kind: agv
name: sim_mission

cameras:
  - name: front
    looks: front
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [-0.95, 0, -0.75], rpy_rad: [0, 0.3, 0]}
  - name: down_1
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [0, 0.33, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_2
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [0, 0.11, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_3
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [0, -0.11, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_4
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [0, -0.33, 0], rpy_rad: [0, 1.5708, 0]}

location: {xyz_m: [0.75, 0, -1.1], size_m: [1.3, 1.1, 0.7]}

light:
  dimmer: {type: simulated}

gate:
  max_brisque: 45  # drawn pictures score up to 40, where a real L515 scores about 25

capture:
  first_level: 0.1
  grab_timeout_sec: 10

counting:
  camera: front
  depth_window_m: [0.25, 0.8]  # the ends are half a metre away

# A quick arm, and patience for a computer that runs the world as well as the rig.
arm:
  speed_m_per_sec: 2
  settle_sec: 0.05
  fresh_sec: 2
  stall_sec: 3

mission:
  lift: {highest_m: 1.5, speed_m_per_sec: 5}
