# How a service call ended.
uint8 OK=0
uint8 BAD_INPUT=1     # this frame or request cannot be used; the next may be fine
uint8 DEVICE_FAULT=2
uint8 END_OF_INPUT=3  # a bag or a photo folder has no more frames

uint8 code
string message
