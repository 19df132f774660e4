"""Running ONNX networks on the CPU."""

import hashlib
import os
import threading

import numpy as np
from numpy.typing import NDArray

from sketchstudio.utils.filesystem import get_resource_path
from sketchstudio.utils.parallel import get_thread_count, is_mapping_concurrently

DIGEST_LENGTH = 12  # hexadecimal digits

_loading_lock = threading.Lock()
_models: dict[tuple[str, bool, int], OnnxModel] = {}


class OnnxModel:
    """A thread-safe inference session for the serialised ONNX `model`."""

    def __init__(self, model: bytes, thread_count: int) -> None:
        # onnxruntime uploads usage data unless this is set before it is first imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = thread_count
        # Idle threads that spin would compete with the GUI thread.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # An arena would retain the peak memory of a high-resolution export.
        options.enable_cpu_mem_arena = False
        self.digest = hashlib.sha256(model).hexdigest()[:DIGEST_LENGTH]
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def run(self, **inputs: NDArray[np.floating]) -> list[NDArray[np.floating]]:
        """Return the outputs for float32 `inputs`. Neither has a batch axis."""
        batches = {name: values[None] for name, values in inputs.items()}
        return [output[0] for output in self.run_batch(**batches)]

    def run_batch(self, **inputs: NDArray[np.floating]) -> list[NDArray[np.floating]]:
        """Return the outputs for float32 `inputs`. The first axis of both is the batch."""
        return self._session.run(None, inputs)


def load_onnx_model(name: str, *, single_threaded: bool = False) -> OnnxModel:
    """Return this process's session for the resource `name`.onnx, created on first use.

    A `single_threaded` session runs on the calling thread. That suits small networks and those
    that several threads call at once, so it is also used for the concurrent items of a batch.
    """
    single_threaded = single_threaded or is_mapping_concurrently()
    # The key includes the process because a forked child inherits a session without its threads.
    key = name, single_threaded, os.getpid()
    # A loaded model is returned without waiting for another model to load.
    if key not in _models:
        with _loading_lock:
            if key not in _models:
                model = get_resource_path(f"{name}.onnx").read_bytes()
                _models[key] = OnnxModel(model, 1 if single_threaded else get_thread_count())
    return _models[key]
