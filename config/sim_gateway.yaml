# A conveyor's station on simulated hardware. docs/simulation.md shows how to load the belt.

kind: gateway
name: sim_gate

cameras:
  - {name: top, source: {type: simulated}}

light:
  dimmer: {type: simulated}

gate:
  max_brisque: 45  # denoised renders score up to 40, where a real L515 scores about 25

gateway:
  watch_camera: top
  blind_after_sec: 2  # this computer runs the world as well as the rig
