import pickle
import random
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from fastvec import KeyedVectors
from fastvec.cli.main import main
from fastvec.formats import model_file
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.cooccurrence import Cooccurrence
from fastvec.models.count_embedding import CountEmbedding
from fastvec.training.factorising.sparse_blocks import SparseBlocks
from fastvec.training.factorising.tall import one_blas_thread
from tests.count_embedding.twin import keyed, sentences, topical_counts
from tests.test_fuzzed_files import damaged

SENTENCES = sentences()
COUNTS = Cooccurrence.from_corpus(SENTENCES, window=3)
LARGE = keyed(topical_counts(530, 530))


@pytest.fixture
def text(tmp_path):
    (path := tmp_path / "text.txt").write_text("\n".join(map(" ".join, SENTENCES)))
    return path


@pytest.mark.parametrize("reduction", ["svd", "pca", "nmf", None])
def test_topics_come_apart(reduction):
    wv = CountEmbedding(COUNTS, reduction=reduction, vector_size=3).wv
    assert {word for word, _ in wv.most_similar("cat", topn=4)} == {"dog", "cow", "hen", "fox"}
    assert wv.get_vecattr("cat", "count") == sum(line.count("cat") for line in SENTENCES)


def test_text_and_counts_agree(text):
    counts = Cooccurrence.from_corpus(text, window=2, weighting="uniform")
    expected = CountEmbedding(counts, vector_size=4).wv.vectors
    for data in ({"corpus_file": text}, {"sentences": iter(SENTENCES)}):
        model = CountEmbedding(**data, vector_size=4, window=2, distance_weighting="uniform")
        np.testing.assert_array_equal(model.wv.vectors, expected)


def test_train_starts_afresh_under_the_present_settings():
    model = CountEmbedding(vector_size=2, window=3)
    wv = model.wv
    model.train(sentences=SENTENCES)
    model.vector_size = 4
    model.train(COUNTS)
    assert model.wv is wv and len(model.history) == 1
    np.testing.assert_array_equal(wv.vectors, CountEmbedding(COUNTS, vector_size=4).wv.vectors)


def test_contexts_keep_their_own_keys():
    counts = keyed(topical_counts(20, 30))
    assert CountEmbedding(counts, vector_size=3).context_vectors.index_to_key == counts.context_keys
    assert CountEmbedding(counts, reduction=None).wv.context_keys == counts.context_keys
    with pytest.raises(ValueError, match="context_keys"):
        CountEmbedding(counts, output="w+c")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"weighting": "harmonic"}, "distance_weighting"),
        ({"weighting": "tfidf"}, "weighting must be one of"),
        ({"distance_weighting": "ppmi"}, "distance_weighting must be one of"),
        ({"reduction": "lsa"}, "reduction"),
        ({"vector_size": 0}, "vector_size"),
        ({"size": 5}, "vector_size="),
        ({"smoothing": np.nan}, "smoothing"),
        ({"shift": 0}, "shift"),
        ({"shift": 1000}, "lower shift"),
        ({"shift": 5, "weighting": "raw"}, "shift"),
        ({"eigenvalue_weight": -1}, "eigenvalue_weight"),
        ({"workers": 0}, "workers"),
        ({"reduction": None, "output": "w+c"}, "needs a reduction"),
        ({"reduction": "nmf", "weighting": "pmi"}, "negative"),
        ({"window": 2}, "window"),
        ({"callbacks": [print]}, "callbacks"),
        ({"counts": np.eye(3)}, "from_scipy"),
        ({"counts": keyed(np.zeros((3, 3)))}, "no counts"),
        ({"counts": keyed(np.full((7, 7), 0.3))}, "independent"),
    ],
)
def test_bad_arguments_are_named(arguments, complaint):
    with pytest.raises((ValueError, TypeError), match=complaint):
        CountEmbedding(**{"counts": COUNTS} | arguments)


def test_callbacks_see_each_epoch_and_may_stop(tmp_path):
    seen = []

    class Watcher(CallbackAny2Vec):
        def on_train_begin(self, model):
            seen.append("begin")

        def on_epoch_end(self, model):
            seen.append((len(model.history), model.wv.vectors.shape))
            model.save(tmp_path / "model")
            if len(model.history) == 2:
                model.stop_training()

        def on_train_end(self, model):
            seen.append("end")

    model = CountEmbedding(LARGE, vector_size=60, tolerance=0, callbacks=[Watcher()])
    assert seen == ["begin", (1, (530, 60)), (2, (530, 60)), "end"]
    saved = CountEmbedding.load(tmp_path / "model")
    np.testing.assert_array_equal(saved.wv.vectors, model.wv.vectors)


@pytest.mark.parametrize("reduction", ["svd", "nmf"])
def test_ctrl_c_leaves_the_old_model_and_no_thread(monkeypatch, reduction):
    model = CountEmbedding(COUNTS, vector_size=3, reduction=reduction)
    threads, times, calls = threading.active_count(), SparseBlocks.times, []

    def interrupted(self, dense, pool):
        calls.append(dense)
        if len(calls) == 5:
            signal.raise_signal(signal.SIGINT)
        return times(self, dense, pool)

    monkeypatch.setattr(SparseBlocks, "times", interrupted)
    with pytest.raises(KeyboardInterrupt):
        model.train(LARGE)
    assert (len(calls), threading.active_count()) == (5, threads)
    assert model.wv.index_to_key == COUNTS.index_to_key
    model.train(COUNTS)


def test_two_models_at_once():
    def train(_):
        return CountEmbedding(LARGE, vector_size=5).wv.vectors

    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_allclose(list(pool.map(train, "ab")), [train(None)] * 2, atol=1e-4)


def test_blas_gets_its_threads_back_when_the_last_job_ends():
    def threads():
        return min(found["num_threads"] for found in threadpool_info())

    with threadpool_limits(2):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() == 1
        assert threads() == before


def test_progress_is_shown_only_on_request(capsys):
    CountEmbedding(COUNTS, vector_size=3)
    assert capsys.readouterr() == ("", "")
    CountEmbedding(COUNTS, vector_size=3, progress=True)
    weighting, factorizing = capsys.readouterr().err.splitlines()
    assert weighting.startswith(f"Weighting: {COUNTS.nnz} counts") and "loss" in factorizing


@pytest.mark.parametrize("reduction", ["svd", None])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_round_trip(tmp_path, reduction, mmap):
    model = CountEmbedding(sentences=SENTENCES, reduction=reduction, vector_size=3, window=2)
    model.save(tmp_path / "model")
    for copy in (CountEmbedding.load(tmp_path / "model", mmap), pickle.loads(pickle.dumps(model))):
        assert (copy.history, copy.reduction) == (model.history, reduction)
        np.testing.assert_array_equal(copy.singular_values, model.singular_values)
        if reduction:
            np.testing.assert_array_equal(copy.context_vectors["cat"], model.context_vectors["cat"])
        assert copy.wv.most_similar("cat") == model.wv.most_similar("cat")
        copy.train(sentences=SENTENCES)
        assert copy.wv.most_similar("cat") == model.wv.most_similar("cat")


def test_other_classes_and_files(tmp_path):
    CountEmbedding(COUNTS, vector_size=3).save(path := tmp_path / "model")
    KeyedVectors.load(path).save(path)
    with pytest.raises(ValueError, match=r"use KeyedVectors\.load"):
        CountEmbedding.load(path)


@pytest.mark.parametrize("reduction", ["svd", None])
def test_fuzzed_model_file(tmp_path, reduction, fuzz_rounds):
    CountEmbedding(COUNTS, reduction=reduction, vector_size=3).save(path := tmp_path / "model")
    content, chance = path.read_bytes(), random.Random(0)
    for _ in fuzz_rounds:
        path.write_bytes(damaged(content, chance))
        try:
            wv = CountEmbedding.load(path).wv
        except (ValueError, EOFError) as error:
            assert path.name in str(error)
        else:
            assert len(wv[wv.index_to_key]) == len(wv)


@pytest.mark.parametrize("end", [0, -5])
def test_sparse_rows_that_end_too_soon_are_refused(tmp_path, end):
    CountEmbedding(COUNTS, reduction=None).save(path := tmp_path / "model")
    stored = model_file.read_model(path)
    stored.arrays["sparse.indptr"] = ends = stored.arrays["sparse.indptr"].copy()
    ends[-1] = end
    model_file.write_model(path, stored)
    with pytest.raises(ValueError, match="damaged"):
        CountEmbedding.load(path)


def factorize(*arguments):
    return main(["factorize", "-debug", "0", *map(str, arguments)])


def test_the_command_gives_the_classs_vectors(text, tmp_path):
    flags = "-window 3 -size 4 -reduction pca -weighting pmi -smoothing 1 -shift 2 -model 2"
    output, saved = tmp_path / "vectors", tmp_path / "model"
    files = ["-output", output, "-binary", 1, "-save-model", saved]
    assert factorize("-train", text, *files, *flags.split(), "-eigenvalue-weight", 1) == 0
    expected = CountEmbedding(
        COUNTS, None, None, "pmi", "pca", 4, smoothing=1, shift=2, output="w+c", eigenvalue_weight=1
    ).wv
    for wv in (KeyedVectors.load_word2vec_format(output), CountEmbedding.load(saved).wv):
        np.testing.assert_allclose(wv[expected.index_to_key], expected.vectors, atol=1e-5)


def test_the_command_saves_sparse_vectors_of_stored_counts(tmp_path):
    COUNTS.save(counts := tmp_path / "counts")
    saved = tmp_path / "model"
    assert factorize("-input-file", counts, "-reduction", "none", "-save-model", saved) == 0
    expected = CountEmbedding(COUNTS, reduction=None).wv.vectors.toarray()
    np.testing.assert_array_equal(CountEmbedding.load(saved).wv.vectors.toarray(), expected)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("", "-output"),
        ("-output out -reduction none", "-save-model"),
        ("-output out -smoothing 2", "smoothing"),
        ("-output out -save-model out", "twice"),
        ("-output out -reduction nmf -weighting pmi", "negative"),
    ],
)
def test_the_command_refuses_before_it_works(text, monkeypatch, capsys, flags, complaint):
    monkeypatch.chdir(text.parent)
    assert factorize("-train", text, *flags.split()) == 2
    assert complaint in capsys.readouterr().err
    assert list(text.parent.iterdir()) == [text]


def test_a_pickle_that_holds_memory_among_its_counting_trains():
    model = CountEmbedding(vector_size=3)
    model._counting["memory"] = 1
    model.train(sentences=SENTENCES)
    assert model.wv.vector_size == 3
