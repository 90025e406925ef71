# A station over a conveyor. agv.yaml explains the settings that they share.

kind: gateway
name: gate_1  # also the location of its passages

cameras:
  - name: top  # the belt must run along the picture's width
    source: {type: l515, serial: f0000006}
    mount: {parent_frame: gateway, xyz_m: [0, 0, 1.1], rpy_rad: [0, 1.5708, 0]}

location:  # the belt under the camera
  xyz_m: [0, 0, 0]
  size_m: [1.3, 1.1, 0.7]

light:
  dimmer: {type: gardasoft, port: /dev/ttyUSB0, channel: 1}

gateway:
  watch_camera: top  # items show in its depth, against the empty belt
  min_height_m: 0.03
  forward: in  # left to right in the picture
  # Or a photo-eye. With neither, only the inspect service captures.
  # eye_topic: photo_eye          # std_msgs/Bool, true while the beam is broken
  # belt_speed_topic: belt_speed  # std_msgs/Float64, negative backwards; needed if the belt can back up
