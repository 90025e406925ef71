"""PyTorch networks as ONNX files that old runtimes load: opset 17, IR 8."""

import io
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime import quantization
from torch import nn

from steel_inventory.domain.arrays import Array

_BLOCKS = "blocks"


def to_onnx(
    network: nn.Module, width: int, height: int, any_size: bool = False, fused: bool = True, channels: int = 3
) -> bytes:
    """Unfused, the file can be trained further. onnxruntime fuses it on loading."""
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # The newer exporter starts at opset 18.
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", torch.jit.TracerWarning)  # type: ignore[attr-defined]
        torch.onnx.export(
            network.cpu().eval(),
            (torch.zeros(1, channels, height, width),),
            buffer,  # type: ignore[arg-type]
            input_names=["image"],
            output_names=["output"],
            dynamic_axes={"image": {2: "height", 3: "width"}, "output": {2: "rows", 3: "columns"}}
            if any_size
            else None,
            do_constant_folding=fused,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    model.ir_version = 8
    return bytes(model.SerializeToString())


def with_half_size_weights(onnx_file: bytes) -> bytes:
    """Store weights in 16 bits. The runtime widens them once, on loading."""
    model = onnx.load_from_string(onnx_file)
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) > 1:
            name = tensor.name
            half = onnx.numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            model.graph.node.insert(
                0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            )
    return bytes(model.SerializeToString())


def with_int8_products(onnx_file: bytes) -> bytes:
    """Quantise a transformer's matrix products. Seven-bit weights cannot saturate without VNNI."""
    with tempfile.TemporaryDirectory() as folder:
        full, quantised = Path(folder) / "full.onnx", Path(folder) / "quantised.onnx"
        full.write_bytes(onnx_file)
        quantization.quantize_dynamic(
            full, quantised, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
        )
        return quantised.read_bytes()


class _Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, images: list[Array]) -> None:
        self._inputs = ({"image": image[None]} for image in images)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._inputs, None)


def _fuse(onnx_file: bytes, fused: Path) -> None:
    """Widen the weights, and fold each normalisation into its convolution."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(fused)
    onnxruntime.InferenceSession(onnx_file, options, providers=["CPUExecutionProvider"])


def _with_pixels_in_fours(model: onnx.ModelProto) -> onnx.ModelProto:
    """The first convolution, of stride 2, as one of stride 1 over blocks of 2 x 2 pixels.

    The result is the same, and the runtime's int8 kernels are twice as fast on 12 channels as on 3.
    """
    first = next(node for node in model.graph.node if node.op_type == "Conv")
    weights = next(tensor for tensor in model.graph.initializer if tensor.name == first.input[1])
    kernel = np.pad(onnx.numpy_helper.to_array(weights), ((0, 0), (0, 0), (1, 0), (1, 0)))
    filters, colours, side = len(kernel), kernel.shape[1], kernel.shape[2] // 2
    blocks = kernel.reshape(filters, colours, side, 2, side, 2).transpose(0, 3, 5, 1, 2, 4)
    weights.CopyFrom(onnx.numpy_helper.from_array(blocks.reshape(filters, -1, side, side), weights.name))
    first.ClearField("attribute")
    first.attribute.append(onnx.helper.make_attribute("pads", [side // 2] * 2 + [side // 2 - 1] * 2))
    picture, first.input[0] = first.input[0], _BLOCKS
    model.graph.node.insert(
        0, onnx.helper.make_node("SpaceToDepth", [picture], [_BLOCKS], _BLOCKS, blocksize=2)
    )
    return model


def with_int8_convolutions(onnx_file: bytes, images: list[Array]) -> bytes:
    """Quantise all but the last layer, to the ranges that `images` reach."""
    with tempfile.TemporaryDirectory() as folder:
        fused, quantised = Path(folder) / "fused.onnx", Path(folder) / "quantised.onnx"
        _fuse(onnx_file, fused)
        model = _with_pixels_in_fours(onnx.load(fused))
        quantization.quant_utils.add_pre_process_metadata(model)
        onnx.save(model, fused)
        quantization.quantize_static(
            fused,
            quantised,
            _Examples(images),
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[_BLOCKS, model.graph.node[-1].name],
        )
        model = onnx.load(quantised)
    # The runtime lists every operator set that it knows, and older ones refuse those.
    del model.opset_import[:]
    model.opset_import.append(onnx.helper.make_opsetid("", 17))
    model.ir_version = 8
    return bytes(model.SerializeToString())
