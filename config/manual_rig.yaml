# The hand-placed frame: the AGV's cameras without its arm. agv.yaml explains the settings that they share.

kind: manual_rig
name: frame_1

cameras:
  - name: front
    looks: front
    source: {type: l515, serial: f0000005, external_trigger: true}
    mount: {parent_frame: frame, xyz_m: [0.05, 0, 0], rpy_rad: [0, 0.15, 0]}
  - name: down_1
    source: {type: l515, serial: f0000001, external_trigger: true}
    mount: {parent_frame: frame, xyz_m: [0, 0.33, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_2
    source: {type: l515, serial: f0000002, external_trigger: true}
    mount: {parent_frame: frame, xyz_m: [0, 0.11, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_3
    source: {type: l515, serial: f0000003, external_trigger: true}
    mount: {parent_frame: frame, xyz_m: [0, -0.11, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_4
    source: {type: l515, serial: f0000004, external_trigger: true}
    mount: {parent_frame: frame, xyz_m: [0, -0.33, 0], rpy_rad: [0, 1.5708, 0]}

location:  # the middle of the shelf, seen from the frame at its first stop
  xyz_m: [0.45, 0, -1.1]
  size_m: [1.3, 1.1, 0.7]

light:
  dimmer: {type: pwm, chip: /sys/class/pwm/pwmchip0, channel: 0}

counting:
  camera: front
  depth_window_m: [0.25, 1.5]

manual_rig:
  stops: 7
  step_m: 0.15
