"""The one place where ONNX Runtime is started. `phonoflu/__init__.py` turns its telemetry off before any import."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import onnxruntime


def open_session(graph: bytes) -> "onnxruntime.InferenceSession":
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that imported it before phonoflu
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # recordings run in parallel instead
    options.add_session_config_entry(
        "mlas.disable_kleidiai", "1"
    )  # so that 8-bit results on Arm agree with those elsewhere
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
