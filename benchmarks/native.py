"""Compiling the small C programs that some benchmarks need."""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def compile_library(*sources: Path) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "library.so")
        flags = ["-O3", "-shared", "-fPIC", "-pthread", f"-I{ROOT / 'csrc'}", "-o", library]
        subprocess.run([os.environ.get("CC", "cc"), *flags, *sources, "-lm"], check=True)
        return ctypes.CDLL(str(library))
