"""What is timed: each job is a feature, its settings and an input."""

from typing import NamedTuple

INTERFACES = ("file", "iterator", "list", "command")

SKIP_GRAM, CBOW = {"sg": 1, "alpha": 0.025}, {"sg": 0, "alpha": 0.05}
TREE = {"hs": 1, "negative": 0}
WORD2VEC_MODELS = {
    "skip-gram": SKIP_GRAM,
    "cbow": CBOW,
    "skip-gram-hs": SKIP_GRAM | TREE,
    "cbow-hs": CBOW | TREE,
}

# Peers' defaults differ, so every setting is spelt out.
_WORD2VEC = {
    "vector_size": 100, "window": 5, "negative": 5, "hs": 0, "sample": 1e-3, "min_count": 5,
    "epochs": 5,
}  # fmt: skip
_COUNTING = {"window": 10, "min_count": 5}
_FITTING = _COUNTING | {"vector_size": 100, "x_max": 10, "exponent": 0.75}
_PPMI_SVD = _COUNTING | {"vector_size": 100, "smoothing": 0.75, "eigenvalue_weight": 0.25}
# The RAND-WALK authors' rate. Their code has no clip, and this one is never reached.
_AS_THE_AUTHORS = {"learning_rate": 0.01, "grad_clip": 1e9}


class Job(NamedTuple):
    feature: str
    settings: dict  # By their names in Python.
    input: str = "whole"  # One of those in inputs.py.
    interfaces: tuple[str, ...] = ("file",)
    trainers: tuple[str, ...] | None = None  # None means all that can do the job.
    slow_peers: tuple[str, ...] = ()  # Patterns of "peer/interface" that lose to another peer.

    def but(self, settings: dict | None = None, **fields) -> Job:
        return self._replace(settings=self.settings | (settings or {}), **fields)


_BASES = {
    "vocabulary": Job("vocabulary", {"min_count": 5}),
    **{name: Job("word2vec", _WORD2VEC | model) for name, model in WORD2VEC_MODELS.items()},
    "counting": Job("counting", _COUNTING),
    "glove": Job("glove", _FITTING | {"epochs": 25}),
    "sn": Job("sn", _FITTING | _AS_THE_AUTHORS | {"epochs": 15}),
    "ppmi-svd": Job("ppmi", _PPMI_SVD),
    "phrases": Job("phrases", {"min_count": 5, "threshold": 100}),
}

# fastvec alone, on settings of its own. `add_contexts` saves word plus context vectors.
_WITH_CONTEXTS = _BASES["cbow"].but({"add_contexts": True})
RECIPES = {
    "soonest": _WITH_CONTEXTS.but({"alpha": 0.1, "epochs": 2}),
    "as-good-as-skip-gram": _WITH_CONTEXTS.but({"alpha": 0.1, "sample": 3e-4}),
    "better-skip-gram": _BASES["skip-gram"].but({"alpha": 0.05, "sample": 1e-4}),
    "best": _WITH_CONTEXTS.but({"sample": 1e-4, "window": 6, "negative": 15, "epochs": 15}),
}
# The jobs in which gensim has its defaults, but for `workers` and `sg`.
GENSIM_DEFAULTS = {"CBOW": "recipe/gensim-defaults", "skip-gram": "headline/skip-gram"}

_SLOW_PEERS = {
    "skip-gram": ("word2vec.c/*", "gensim/*"),
    "cbow": ("word2vec.c/*",),
    "skip-gram-hs": ("word2vec.c/*", "gensim/iterator", "gensim/list"),
    "cbow-hs": ("word2vec.c/*", "gensim/iterator", "gensim/list"),
    "ppmi-svd": ("SciPy-ARPACK/*",),
    "phrases": ("gensim/*",),
}
_VARIATIONS = {
    **{f"{size}d": ({"vector_size": size}, "slice") for size in (32, 128, 300)},
    **{f"window-{window}": ({"window": window}, "slice") for window in (2, 10, 15)},
    **{f"negative-{count}": ({"negative": count}, "slice") for count in (10, 25)},
    "short-lines": ({}, "short-lines"),
    "1m-words": ({"min_count": 1}, "1m-words"),
    "portuguese": ({}, "portuguese"),
    "walks": ({}, "walks"),
}
_VARIED = {
    "skip-gram": tuple(_VARIATIONS),
    "cbow": tuple(_VARIATIONS),
    "counting": ("window-2", "window-15", "short-lines", "1m-words"),
    "ppmi-svd": ("32d", "300d"),
}


def _large(name: str) -> Job:
    job = _BASES[name].but(interfaces=INTERFACES, slow_peers=_SLOW_PEERS.get(name, ()))
    if "vector_size" not in job.settings:  # Only the peers that make vectors need a slice.
        return job
    return job.but({"epochs": 2} if "epochs" in job.settings else {}, input="slice")


def _varied(name: str, variation: str) -> Job:
    settings, input = _VARIATIONS[variation]
    job = _large(name).but(settings, input=input, interfaces=("file", "iterator", "command"))
    if name == "cbow":  # word2vec.c gains on gensim where rows are short or words are many.
        slow = () if variation in ("32d", "1m-words") else job.slow_peers
        return job.but(slow_peers=(*slow, "gensim/iterator"))
    return job


_HEADLINES = {
    "skip-gram": _BASES["skip-gram"],
    "skip-gram-300": _BASES["skip-gram"].but({"vector_size": 300}),
    "cbow": _BASES["cbow"],
    "glove": _BASES["glove"].but({"epochs": 15}),
    "sn": _BASES["sn"].but({"epochs": 4}),
    "ppmi-svd": _BASES["ppmi-svd"],
}
_METHODS = {
    "glove-fixed-biases": _HEADLINES["glove"].but({"biases": "fixed"}),
    "sn": Job("sn", _COUNTING),
    "pmi": Job("sn", _COUNTING | {"objective": "pmi"}),
    "ppmi-pca": _BASES["ppmi-svd"].but({"reduction": "pca"}),
    "ppmi-nmf": Job("ppmi", _COUNTING | {"reduction": "nmf"}),
    "ppmi-sparse": Job("ppmi", _COUNTING | {"reduction": None}),
}

JOBS = {
    **{f"small/{n}": job.but(input="small", interfaces=INTERFACES) for n, job in _BASES.items()},
    **{f"large/{name}": _large(name) for name in _BASES},
    **{f"varied/{name}/{each}": _varied(name, each) for name in _VARIED for each in _VARIED[name]},
    **{f"headline/{n}": job.but(slow_peers=("word2vec.c/*",)) for n, job in _HEADLINES.items()},
    **{f"method/{name}": job.but(trainers=("fastvec",)) for name, job in _METHODS.items()},
    "recipe/gensim-defaults": _BASES["cbow"].but({"alpha": 0.025}, trainers=("gensim",)),
    **{f"recipe/{name}": job.but(trainers=("fastvec",)) for name, job in RECIPES.items()},
}
GRID = ("small/*", "large/*", "varied/*")
