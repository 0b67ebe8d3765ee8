"""Opens an ONNX network."""

from pathlib import Path

import onnxruntime


def open_network(source: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The networks are too small to gain from threads; callers spread whole texts over cores instead.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Input shapes differ from call to call, so plans kept for each shape would only pile up.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    model = source if isinstance(source, bytes) else source.read_bytes()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
