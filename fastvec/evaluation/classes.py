"""Word classes by spherical k-means, as word2vec's -classes finds them."""

import numpy as np

from fastvec.evaluation.cosines import Array, Rows, spans, unit_rows

_ROUNDS = 10
_SCORES_PER_BLOCK = 1 << 22


def word_classes(vectors: Array, count: int) -> Rows:
    """Each row's class. Row i starts in class i % count, and an emptied class stays empty."""
    from scipy.sparse import csr_array

    rows = np.arange(len(vectors))
    classes = rows % count
    for _ in range(_ROUNDS):
        occupied, members = np.unique(classes, return_inverse=True)
        centres = unit_rows(csr_array((np.ones(len(rows), np.float32), (members, rows))) @ vectors)
        for block in spans(len(rows), _SCORES_PER_BLOCK // len(centres)):
            classes[block] = occupied[np.argmax(vectors[block] @ centres.T, axis=1)]
    return classes
