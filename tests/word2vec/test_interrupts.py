"""Ctrl-C may come at any moment, and must leave a model's values where they belong."""

import contextlib
import sys
import threading
import time
from inspect import CO_GENERATOR
from itertools import count

import numpy as np
import pytest

from fastvec import Word2Vec
from fastvec._parallel import map_in_order


def train_at_no_rate(model, sentences):
    model.train(sentences, total_examples=len(sentences), epochs=1, start_alpha=1e-30, end_alpha=0)


@pytest.mark.parametrize("use", [Word2Vec.held_out_loss, train_at_no_rate])
def test_ctrl_c_at_any_call_while_tables_are_lent(small, sentences, use):
    model = small(sentences, hs=1)
    before = [table.copy() for table in (model.wv.vectors, model.syn1neg, model.syn1)]

    def interrupt(frame, event, _):
        nonlocal calls_left
        code = frame.f_code
        is_call = event == "call" and not code.co_flags & CO_GENERATOR
        is_lending = is_call and frame.f_back.f_code.co_filename.endswith("tables.py")
        is_between = event in ("call", "c_return") and code.co_filename == contextlib.__file__
        if (is_lending or is_between) and not (calls_left := calls_left - 1):
            raise KeyboardInterrupt

    for calls in count(1):
        calls_left = calls
        sys.setprofile(interrupt)
        try:
            use(model, sentences[:3])
            break
        except KeyboardInterrupt:  # Checked here, since a notebook keeps the traceback alive.
            tables = [model.wv.vectors, model.syn1neg, model.syn1]
            np.testing.assert_allclose(tables, before, rtol=0, atol=1e-20)
            assert all(table.flags.c_contiguous for table in tables)
            use(model, sentences[:3])
        finally:
            sys.setprofile(None)
    assert calls > 40


@pytest.mark.unsanitized
def test_a_thread_whose_start_was_interrupted_is_waited_for(monkeypatch):
    start, has_begun, done = threading.Thread.start, threading.Event(), []

    def interrupted(thread):
        start(thread)
        has_begun.wait()
        raise KeyboardInterrupt

    def work(item):
        has_begun.set()
        time.sleep(0.05)
        done.append(item)

    monkeypatch.setattr(threading.Thread, "start", interrupted)
    with pytest.raises(KeyboardInterrupt):
        list(map_in_order(work, "ab", 2))
    assert done == ["a"]
