"""Training with as many racing threads as a large server has. See simulated_threads.c."""

import ctypes
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.native import ROOT, compile_library
from fastvec._native import core
from fastvec.training.epoch import Totals

# The structs of csrc/kernels/word2vec.h. Pointers are eight-byte integers.
_FIELDS = (
    "inputs outputs nodes words dimensions stride input_scales keep_up_to noise thresholds runs"
    " path_starts path_steps typical_words input_loads output_loads node_loads window negatives"
    " hot_rows merge_after hot_copies"
)
_FLAGS = ("skip_gram", "shrink_windows", "average_contexts", "reuse_negatives", "learn")
_MODEL = np.dtype(
    [
        *((name, "i8") for name in _FIELDS.split()),
        *((name, "?") for name in _FLAGS),
        ("stop", "i8"),
    ],
    align=True,
)
_CHUNK, _TOTALS = np.dtype("i8,i8,i8,i8,i8,u8,f8,f8"), np.dtype("f8,i8,i8,i8,i8")


@cache
def _library() -> ctypes.CDLL:
    return compile_library(ROOT / "benchmarks/simulated_threads.c", Path(core.__file__))


def _run_chunks(trainer, calls, *_) -> tuple[Totals, None]:
    arguments, workers, _ = trainer
    words, stride = arguments["inputs"].shape
    values = {**arguments, "words": words, "stride": stride, "stop": np.zeros(1, np.int32)}
    noise = arguments["noise"]
    values |= {"thresholds": words, "runs": 0 if noise is None else len(noise)}
    fields = (values.get(name) for name in _MODEL.names)
    model = np.array(
        tuple(v.ctypes.data if isinstance(v, np.ndarray) else v or 0 for v in fields), _MODEL
    )
    calls = list(calls)
    chunks = np.array([(ids.ctypes.data, len(ids), *rest) for ids, *rest in calls], _CHUNK)
    totals = np.zeros(len(chunks), _TOTALS)
    _library().simulate(model.ctypes, chunks.ctypes, totals.ctypes, len(chunks), workers)
    return Totals(*(totals[name].sum().item() for name in _TOTALS.names)), None


@contextmanager
def simulated_cores():
    """Within this block, each of Word2Vec's workers behaves as if it had a core of its own."""
    with (
        patch("fastvec._native.core.Word2VecKernel", dict),
        patch("fastvec.models._word2vec_training.run_chunks", _run_chunks),
    ):
        yield
