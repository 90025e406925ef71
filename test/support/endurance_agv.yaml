# A small, quick AGV, so that thousands of sweeps fit into an hour or two.
kind: agv
cameras:
  - name: front
    looks: front
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [-1.1, 0, -0.75], rpy_rad: [0, 0.3, 0]}
  - name: down
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [0, 0, 0], rpy_rad: [0, 1.5708, 0]}
location: {xyz_m: [0.75, 0, -1.1], size_m: [1.3, 1.1, 0.7]}
light: {dimmer: {type: simulated}}
gate: {max_brisque: 45}
capture: {first_level: 0.1, grab_timeout_sec: 10, light_settle_sec: 0}
counting: {camera: front, depth_window_m: [0.25, 0.8], frames: 1}
arm: {stops_m: [0.45, 0.75, 1.05], speed_m_per_sec: 5, settle_sec: 0, fresh_sec: 4, stall_sec: 1.5}
mission: {lift: {highest_m: 1.5, speed_m_per_sec: 10}}
