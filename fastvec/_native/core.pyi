from fastvec._native.scoring import *  # noqa: F403
from fastvec._native.vector_rows import *  # noqa: F403
