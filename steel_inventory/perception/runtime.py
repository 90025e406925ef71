"""onnxruntime sessions that share a small computer with other nodes."""

from pydantic import Field

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.validation import StrictModel


class RuntimeSettings(StrictModel):
    threads: int = Field(default=1, ge=1)
    provider: str = "CPUExecutionProvider"


class Network:
    def __init__(self, onnx_file: bytes, settings: RuntimeSettings) -> None:
        import onnxruntime  # here, since every node reads these settings and few run a model

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = settings.threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        available = onnxruntime.get_available_providers()
        if settings.provider not in available:
            raise InputError(f"provider: onnxruntime has no {settings.provider}, only {', '.join(available)}")
        self._session = onnxruntime.InferenceSession(onnx_file, options, providers=[settings.provider])
        if settings.provider not in self._session.get_providers():
            raise InputError(f"provider: {settings.provider} failed to start; check its drivers")

    def __call__(self, image: Array) -> Array:
        """The output for one channels-first image."""
        output: Array = self._session.run(None, {"image": image[None]})[0][0]
        return output

    @property
    def outputs(self) -> int:
        return int(self._session.get_outputs()[0].shape[1])
