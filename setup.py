"""Builds the one extension module. Everything else is in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path().glob(pattern))


# No -march=native and no -ffast-math: csrc/isa picks the instruction set at run time.
flags = ["/O2", "/std:c11"] if sys.platform == "win32" else ["-O3", "-std=gnu11", "-g0"]

core = Extension(
    "fastvec._native.core",
    sources=["fastvec/_native/core.pyx", *files("csrc/**/*.c")],
    depends=files("csrc/**/*.h"),
    include_dirs=["csrc"],
    extra_compile_args=flags,
)

setup(ext_modules=cythonize([core], build_dir="build"))
