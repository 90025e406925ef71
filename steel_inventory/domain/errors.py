"""Errors whose message is written for the user and is shown without a traceback."""


class InputError(Exception):
    """A file, folder or setting that cannot be used. The message names it and the cause."""


class NotFound(InputError):
    """The name or id that was given is not that of anything."""


class DeviceError(Exception):
    """A camera, a light or another node did not do what was asked. The message names it."""


class EndOfInput(Exception):
    """A bag or a photo folder has given its last frame."""
