from fastvec._native.pairs import *  # noqa: F403
from fastvec._native.scoring import *  # noqa: F403
from fastvec._native.text import *  # noqa: F403
from fastvec._native.training import *  # noqa: F403
from fastvec._native.vector_rows import *  # noqa: F403
from fastvec._native.word_packer import *  # noqa: F403
