"""Dynamic int8 for a graph's matrix products."""

import math
import tempfile
from itertools import accumulate
from pathlib import Path

import onnx

import leafsight.modelfile.session  # noqa: F401  (turns the runtime's telemetry off before it loads)

LEFT_FLOAT_SHARE = 0.015


def quantised(model: onnx.ModelProto) -> onnx.ModelProto:
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "int8.onnx"
        # Seven-bit weights cannot saturate, as eight-bit ones do on x86 processors without VNNI.
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=_smallest_products(model.graph),
            per_channel=True,
            reduce_range=True,
        )
        return onnx.load(path)


def _smallest_products(graph: onnx.GraphProto) -> list[str]:
    """They cost next to nothing as floats, and are mostly the heads, whose rounding nothing averages out."""
    sizes = {tensor.name: math.prod(tensor.dims) for tensor in graph.initializer}
    products = sorted(
        (sizes[node.input[1]], node.name)
        for node in graph.node
        if node.op_type in ("MatMul", "Gemm") and node.input[1] in sizes
    )
    totals = list(accumulate(size for size, _ in products))
    return [
        name
        for (_, name), total in zip(products, totals, strict=True)
        if total <= LEFT_FLOAT_SHARE * totals[-1]
    ]
