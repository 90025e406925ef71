# A modest AGV: two cameras look down from four stops, and one looks at the front from the first two.

kind: agv

cameras:
  - name: front
    looks: front
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [-1.2, 0, -1.0], rpy_rad: [0, 0.08, 0]}
  - name: down_1
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [0, 0.25, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_2
    source: {type: simulated}
    mount: {parent_frame: arm_head, xyz_m: [0, -0.25, 0], rpy_rad: [0, 1.5708, 0]}

location: {xyz_m: [0.75, 0, -1.28], size_m: [1.3, 1.1, 0.7]}

light:
  dimmer: {type: simulated}

gate:
  max_brisque: 45  # drawn pictures score up to 40, where a real L515 scores about 25

capture:
  first_level: 0.3
  light_settle_sec: 0

counting:
  camera: front
  region: [240, 40, 480, 320]
  depth_window_m: [0.9, 1.35]

arm:
  stops_m: [0.3, 0.6, 0.9, 1.2]
  fresh_sec: 5  # the computer may be busy with the other AGVs

mission:
  vehicle_says_parked: false
