"""LED dimmers. Every command is checked, and a failed one is a `DeviceError`."""
