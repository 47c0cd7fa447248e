"""Checking the tables of a Word2Vec model, which users may have changed, and lending them out."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from typing import Any

import numpy as np

from fastvec._checks import is_finite
from fastvec.models._word2vec_state import Word2VecState
from fastvec.training import tables
from fastvec.training.tables import Table


class Word2VecTables(Word2VecState):
    """The part of Word2Vec that hands its tables to a trainer."""

    _tables_in_use = False

    def _roles(self) -> dict[str, str | None]:
        """The name of each of the kernel's tables, if there is such a table."""
        outputs = "vectors" if self.tied else "syn1neg" if self.negative else None
        return {"inputs": "vectors", "outputs": outputs, "nodes": "syn1" if self.hs else None}

    def _owner(self, name: str) -> Any:
        return self.wv if name == "vectors" else self

    def _trainable_tables(self) -> dict[str, Table]:
        """The tables in use, by name. One that a user replaced or mapped is copied."""
        given = {name: getattr(self._owner(name), name) for name in self._roles().values() if name}
        if any(np.may_share_memory(*pair) for pair in combinations(given.values(), 2)):
            raise ValueError(f"{' and '.join(given)} share memory; assign a copy, or use tied=True")
        shape = (len(self.wv), self.vector_size)
        for name in given:
            table = np.asarray(given[name])
            if table.shape != shape or table.dtype.kind not in "fiu":
                raise ValueError(
                    f"{name} must be numbers of shape {shape}, not {table.dtype} {table.shape}"
                )
            given[name] = tables.trainable(table)
            setattr(self._owner(name), name, given[name])
        return given

    def _input_scales(self) -> Table | None:
        scales = np.array(self.wv.vectors_lockf, np.float32).ravel()
        if len(scales) not in (1, len(self.wv)) or not is_finite(scales):
            raise ValueError(f"wv.vectors_lockf must be 1 or {len(self.wv)} finite numbers")
        if (scales == 1).all():
            return None
        if self.tied:
            raise ValueError("tied=True cannot freeze words, since their rows are also outputs")
        return np.broadcast_to(scales, len(self.wv))

    @contextmanager
    def _reserved_tables(self) -> Iterator[dict[str, Table]]:
        """The tables in use, on which nothing else can train until the block ends."""
        if self._tables_in_use:
            raise RuntimeError("this model is training; use it from a callback, between epochs")
        self._fit_outputs()
        own = self._trainable_tables()
        try:
            self._tables_in_use = True
            with tables.reserved(own.values()):
                yield own
        finally:
            self._tables_in_use = False

    @contextmanager
    def _padded_tables(self) -> Iterator[dict[str, Table]]:
        """Their padded rows. Whoever reads the attributes meanwhile sees the right values."""
        with self._reserved_tables() as own:
            outputs = dict(self._output_tables)
            try:
                with tables.padded(own, self.workers) as padded:
                    for name, rows in padded.items():
                        setattr(self._owner(name), name, rows[:, : self.vector_size])
                    yield padded
            finally:  # Ctrl-C strikes at calls, so there is none here.
                self.wv.vectors, self._output_tables = own["vectors"], outputs
