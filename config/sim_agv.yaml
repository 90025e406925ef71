# The AGV on simulated hardware. docs/simulation.md lists its locations and faults.

kind: agv
name: sim_agv

cameras:
  - {name: front, looks: front, source: {type: simulated}}
  - {name: down_1, source: {type: simulated}}
  - {name: down_2, source: {type: simulated}}
  - {name: down_3, source: {type: simulated}}
  - {name: down_4, source: {type: simulated}}

light:
  dimmer: {type: simulated}

gate:
  max_brisque: 45  # denoised renders score up to 40, where a real L515 scores about 25

capture:
  first_level: 0.1
  grab_timeout_sec: 10

counting:
  camera: front
  depth_window_m: [0.25, 0.8]  # the ends are half a metre away

# A quick arm, and patience for a computer that runs the world as well as the rig.
arm:
  speed_m_per_sec: 1.5
  settle_sec: 0.05
  fresh_sec: 2
  stall_sec: 3
