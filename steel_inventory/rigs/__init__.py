"""What a rig does with its devices, as plain blocking code behind protocols."""
