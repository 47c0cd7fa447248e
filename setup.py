"""Builds the one extension module. Everything else is in pyproject.toml."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path().glob(pattern))


class ParallelBuild(build_ext):
    """setuptools builds extensions side by side, but not the files of a single one."""

    def build_extensions(self) -> None:
        compile_files = self.compiler.compile
        # MSVC's driver sets itself up on first use, which is not safe on threads.
        threads = 1 if sys.platform == "win32" else os.process_cpu_count()

        def compile_each(sources: list[str], **options: object) -> list[str]:
            with ThreadPoolExecutor(threads) as pool:
                results = pool.map(lambda source: compile_files([source], **options), sources)
                return [path for objects in results for path in objects]

        self.compiler.compile = compile_each
        super().build_extensions()


# No -march=native and no -ffast-math: csrc/isa picks the instruction set at run time.
flags = ["/O2", "/std:c11"] if sys.platform == "win32" else ["-O3", "-std=gnu11", "-g0"]

core = Extension(
    "fastvec._native.core",
    sources=["fastvec/_native/core.pyx", *files("csrc/**/*.c")],
    depends=files("csrc/**/*.h"),
    include_dirs=["csrc"],
    extra_compile_args=flags,
)

setup(ext_modules=cythonize([core], build_dir="build"), cmdclass={"build_ext": ParallelBuild})
