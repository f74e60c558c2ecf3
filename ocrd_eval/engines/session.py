"""Running networks on ONNX Runtime. Each model is converted once and cached by its hash."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ocrd_eval.errors import InputError
from ocrd_eval.files import cache_folder, digest, write_atomically

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

    from ocrd_eval.engines.graph import Graph

GRAPH_VERSION = "4"  # part of every cache key: raise it when a converter's output changes
GPU = "CUDAExecutionProvider"
CPU = "CPUExecutionProvider"
GPU_DEVICES = ("/dev/nvidiactl", "/dev/dxg")  # Linux, WSL


class Network:
    """A network with one input and one output, which keeps working in forked workers.

    `build` adds the layers to an empty graph and gives the name of the output. It runs only if the cache has nothing
    under `key`, which must cover the weights and whatever else `build` depends on. Without a key, nothing is kept.
    """

    def __init__(self, key: str | None, build: Callable[[Graph], str], *, quantize: bool = True) -> None:
        self.on_gpu = GPU in _onnxruntime().get_available_providers() and _has_gpu()
        quantize = quantize and not self.on_gpu  # the integer LSTM exists for CPUs only
        self.runtime = "onnx-gpu" if self.on_gpu else "onnx"
        self._model = _cached(key, build, quantize) if key else _converted(build, quantize)
        self._widen = quantize and _bytes_overflow()
        self._sessions: dict[int, InferenceSession] = {}

    def __call__(self, image: np.ndarray) -> np.ndarray:
        process = os.getpid()  # a GPU's context does not survive a fork
        if process not in self._sessions:
            self._sessions[process] = open_session(self._model, [GPU, CPU] if self.on_gpu else [CPU], self._widen)
        return self._sessions[process].run(None, {"input": image})[0]


def _onnxruntime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # else it reports its use to Microsoft, from the import on
    import onnxruntime

    return onnxruntime


def _has_gpu() -> bool:
    """Asking CUDA itself would spoil it for the forked workers."""
    return os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1") and any(map(os.path.exists, GPU_DEVICES))


@cache
def _bytes_overflow() -> bool:
    """Without VNNI, x86 CPUs add products of bytes in 16 bits. ONNX Runtime's remedy would slow the others down too."""
    ones = np.ones((16, 64), np.float32)
    model = _cached("sums of ones", lambda graph: graph.dense(graph.input, ones, np.zeros(len(ones))), quantize=True)
    sums = open_session(model, [CPU], widen=False).run(None, {"input": ones})[0]
    return not np.allclose(sums, ones @ ones.T, rtol=0.01)


def _converted(build: Callable[[Graph], str], quantize: bool) -> bytes:
    from ocrd_eval.engines.graph import Graph

    graph = Graph(quantize)
    return graph.serialize(build(graph))


def _cached(key: str, build: Callable[[Graph], str], quantize: bool) -> bytes:
    path = cache_folder() / "networks" / f"{digest(GRAPH_VERSION, key, str(quantize))}.bin"
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, _, model = stored.partition(b"\n")
        if checksum == digest(model).encode():
            return model
    model = _converted(build, quantize)
    with suppress(OSError):  # a read-only cache costs only time
        write_atomically(path, digest(model).encode() + b"\n" + model)
    return model


def open_session(model: bytes, providers: list[str], widen: bool) -> InferenceSession:
    onnxruntime = _onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # pages run in parallel instead
    options.enable_mem_pattern = False  # it would be planned anew for every width
    options.log_severity_level = 3
    options.add_session_config_entry("session.x64quantprecision", str(int(widen)))
    options.add_session_config_entry("session.disable_quant_qdq", "1")  # it would put conversions around each step
    session = onnxruntime.InferenceSession(model, options, providers=providers)
    if providers[0] not in session.get_providers():
        raise InputError("ONNX Runtime cannot use the GPU. Install CUDA and cuDNN, or set CUDA_VISIBLE_DEVICES=-1.")
    return session
