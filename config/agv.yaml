# An AGV whose arm carries five L515s. Copy this file, fill in the serial numbers, the light, the mounts, the
# location and the arm, then run `steel-inventory doctor` on it. Settings are shown at their defaults unless
# marked "set". Paths are relative to this file. docs/rig-file.md lists every setting.

kind: agv
name: agv_1  # set: each rig needs its own
# data_folder: /var/lib/steel_inventory  # for the ledger; by default, the user's data folder
# central_ledger: postgresql://agv_1@stock.example.org/stock  # forward records there; password in ~/.pgpass

cameras:
  - name: front
    looks: front  # it looks once a sweep, from the first stop; the others look down at every stop
    source:
      type: l515
      serial: f0000005  # set: `doctor` lists those that are connected
      external_trigger: true  # set: the lasers take turns; docs/commissioning.md has the wiring
      exposure: 100  # exposure, gain and white balance stay fixed, so that the LED has an effect
      gain: 256
      white_balance_k: 4600
      preset: short_range
      min_distance_mm: 250
    mount: {parent_frame: arm_head, xyz_m: [0.05, 0, 0], rpy_rad: [0, 0.15, 0]}  # set
  - name: down_1
    source: {type: l515, serial: f0000001, external_trigger: true}
    mount: {parent_frame: arm_head, xyz_m: [0, 0.33, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_2
    source: {type: l515, serial: f0000002, external_trigger: true}
    mount: {parent_frame: arm_head, xyz_m: [0, 0.11, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_3
    source: {type: l515, serial: f0000003, external_trigger: true}
    mount: {parent_frame: arm_head, xyz_m: [0, -0.11, 0], rpy_rad: [0, 1.5708, 0]}
  - name: down_4
    source: {type: l515, serial: f0000004, external_trigger: true}
    mount: {parent_frame: arm_head, xyz_m: [0, -0.33, 0], rpy_rad: [0, 1.5708, 0]}

location:  # set: the middle of the shelf, seen from where arm_head is with the slide at 0
  xyz_m: [0.75, 0, -1.1]
  rpy_rad: [0, 0, 0]
  size_m: [1.3, 1.1, 0.7]

light:
  dimmer:  # set; or {type: gardasoft, port: /dev/ttyUSB0, channel: 1}
    type: pwm
    chip: /sys/class/pwm/pwmchip0
    channel: 0
    frequency_hz: 25000

gate:  # `steel-inventory quality --suggest` proposes these from your own good frames
  max_brisque: 30
  min_mean: 75
  max_mean: 180
  max_edge_width: 5.3

capture:
  retries: 3
  first_level: 0.4

counting:  # set: which camera sees the bar ends, and what in its view belongs to this location
  camera: front
  region: [160, 0, 1600, 1080]  # x, y, width, height in pixels
  depth_window_m: [0.25, 1.5]
  frames: 2  # that must give the same count

classifier:
  # model: models/our_items  # by default, the shipped model with whatever was taught on this computer
  # color_weight: 0.5        # by default, the weights that training found
  min_probability: 0.7

arm:
  joint: arm_slide
  axis: [1, 0, 0]  # along which the slide carries arm_head
  stowed_m: 0
  stops_m: [0.3, 0.45, 0.6, 0.75, 0.9, 1.05, 1.2]
  speed_m_per_sec: 0.25  # the peak
  trajectory_topic: arm_controller/joint_trajectory
  joint_states_topic: joint_states
  parked_topic: agv/parked  # std_msgs/Bool, five times a second or more
  emergency_stop_topic: emergency_stop  # std_msgs/Bool, repeated for as long as it is pressed

# mission:  # set, for an AGV that drives itself with Nav2; docs/missions.md explains
#   navigate_action: navigate_to_pose
#   map_frame: map
#   lift: {joint: lift, travel_m: 0, floor_m: 0, highest_m: 3.5, speed_m_per_sec: 0.2}
