"""onnxruntime sessions that share a small computer with other nodes."""

from functools import cache
from typing import ClassVar

from pydantic import Field

from steel_inventory.domain.arrays import Array
from steel_inventory.domain.errors import InputError
from steel_inventory.domain.validation import StrictModel

_CPU = "CPUExecutionProvider"
# Not TensorRT or MIGraphX, which compile a network again for each new size of picture.
_BEST_FIRST = ("CUDAExecutionProvider", "ROCMExecutionProvider", "OpenVINOExecutionProvider")
_PROVIDER_OPTIONS = {
    "CUDAExecutionProvider": {"cudnn_conv_algo_search": "HEURISTIC"},  # or each new size is timed first
    # By default it computes in 16 bits where it can, which moves the scores that doubts are measured by.
    "OpenVINOExecutionProvider": {
        "device_type": "CPU",
        "load_config": '{"CPU": {"INFERENCE_PRECISION_HINT": "f32"}}',
    },
}


class RuntimeSettings(StrictModel):
    threads: int = Field(default=1, ge=1)
    provider: str = "auto"

    @property
    def chosen_provider(self) -> str:
        return _best_provider() if self.provider == "auto" else self.provider

    @property
    def runs_on_cpu(self) -> bool:
        return self.chosen_provider == _CPU


class Network:
    keeps_its_memory: ClassVar[bool] = True  # between runs, for the next

    def __init__(self, onnx_file: bytes, settings: RuntimeSettings) -> None:
        import onnxruntime  # here, since every node reads these settings and few run a model

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = settings.threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = options.enable_mem_pattern = self.keeps_its_memory
        provider, available = settings.chosen_provider, onnxruntime.get_available_providers()
        if settings.provider == "auto" and b"QuantizeLinear" in onnx_file:
            provider = _CPU  # others round 8 bits differently, and a site's references would no longer fit
        if provider not in available:
            raise InputError(f"provider: onnxruntime has no {provider}, only {', '.join(available)}")
        providers = [(provider, _PROVIDER_OPTIONS.get(provider, {}))]
        self._session = onnxruntime.InferenceSession(onnx_file, options, providers=providers)
        # The session would keep a copy of the file, only to start again with other providers after a fault.
        self._session.disable_fallback()
        self._session._model_bytes = None
        # One that cannot start leaves the work to the processor, with a warning.
        if settings.provider not in ("auto", *self._session.get_providers()):
            raise InputError(f"provider: {settings.provider} failed to start; check its drivers")

    def __call__(self, image: Array) -> Array:
        """The output for one channels-first image."""
        output: Array = self._session.run(None, {"image": image[None]})[0][0]
        return output

    @property
    def outputs(self) -> int:
        return int(self._session.get_outputs()[0].shape[1])


@cache
def _best_provider() -> str:
    import onnxruntime

    return next((each for each in _BEST_FIRST if each in onnxruntime.get_available_providers()), _CPU)
