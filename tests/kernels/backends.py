"""Ways to run a job: through the extension, or in a program built for another variant."""

import os
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

from fastvec._native import core

HERE = Path(__file__).parent
CSRC = HERE.parent.parent / "csrc"
CHUNK = ("ids", "begin", "end", "position", "seed", "begin_rate", "end_rate")
NUMBERS = (
    *("dimensions", "window", "negatives", "hot_rows", "merge_after", "begin", "end", "position"),
    *("skip_gram", "shrink_windows", "average_contexts", "reuse_negatives", "learn", "seed"),
)
ARRAYS = ("input_scales", "keep_up_to", "noise", "path_starts", "path_steps", "ids")
SIMDE = "/usr/include/simde/x86/avx512.h"
# With nothing inlined, this compiles in seconds and not minutes.
EMULATED = (
    "-DFV_EMULATED",
    "-DFV_PLAIN_C",
    "-DFV_X86",
    "-DSIMDE_NO_INLINE",
    "-DSIMDE_ENABLE_NATIVE_ALIASES",
)

# For each: the variant, the compiler and its flags, and what runs the program.
FOREIGN = {
    "neon under qemu": ("neon", ["aarch64-linux-gnu-gcc", "-O3", "-static"], ["qemu-aarch64"]),
    "avx512 through SIMDe": (
        "avx512",
        ["cc", "-w", "-Wno-psabi", *EMULATED, "-include", SIMDE],
        [],
    ),
    "plain C11": ("portable", ["cc", "-O1", "-std=c11", "-pedantic-errors", "-DFV_PLAIN_C"], []),
}


def in_process(isa):
    def run(job):
        arguments = {name: value for name, value in vars(job).items() if name not in CHUNK}
        return core.Word2VecKernel(isa=isa, **arguments).train(*(vars(job)[name] for name in CHUNK))

    return run


def compiled(name, folder, main, *kernels):
    """A function that gives arrays to the program, and returns what it writes."""
    variant, compiler, runner = FOREIGN[name]
    needed = [compiler[0], *runner, *(flag for flag in compiler if flag == SIMDE)]
    if missing := [tool for tool in needed if not (shutil.which(tool) or Path(tool).is_file())]:
        required = os.environ.get("FASTVEC_TEST_ALL_VARIANTS")
        (pytest.fail if required else pytest.skip)(f"needs {', '.join(missing)}")
    program = folder / variant
    sources = [HERE / main, CSRC / f"isa/{variant}.c", *(CSRC / "kernels" / k for k in kernels)]
    names = [f"-DVARIANT=fv_kernel_{variant}", f"-DRECORD_VARIANT=fv_record_kernel_{variant}"]
    subprocess.run([*compiler, f"-I{CSRC}", *names, "-o", program, *sources, "-lm"], check=True)

    def call(arrays):
        blobs = [b"" if array is None else array.tobytes() for array in arrays]
        request = b"".join(struct.pack("Q", len(blob)) + blob for blob in blobs)
        return subprocess.check_output([*runner, program], input=request)

    return call


def in_program(name, folder):
    call = compiled(name, folder, "run_job.c", "plan.c", "curvature.c")

    def run(job):
        tables = [job.inputs, None if job.outputs is job.inputs else job.outputs, job.nodes]
        numbers = [*job.inputs.shape, len(job.ids), len(job.noise)]
        numbers += [vars(job)[name] for name in NUMBERS]
        arrays = [np.array(numbers, np.uint64), np.array([job.begin_rate, job.end_rate], float)]
        arrays += [*tables, *(vars(job)[name] for name in ARRAYS)]
        reply = call(arrays)
        trained = np.frombuffer(reply, np.float32, offset=40).reshape(-1, *job.inputs.shape)
        for table, values in zip([t for t in tables if t is not None], trained, strict=True):
            table[:] = values
        return struct.unpack_from("d4q", reply)

    return run
