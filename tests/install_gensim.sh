#!/usr/bin/env bash
# Installs gensim, which the tests and benchmarks compare against. PyPI has no wheel of it for
# Python 3.14, and the C files in its sdist are too old to compile, so Cython writes them anew.
#
# usage: tests/install_gensim.sh PATH/TO/pip
set -euo pipefail
pip=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$pip" download --quiet --no-deps --no-binary gensim --dest "$work" gensim==4.4.0
tar -xf "$work"/gensim-*.tar.gz -C "$work" --strip-components 1 --exclude '*.c' --exclude '*.cpp'
# The sdist lacks this module's source. Only its Levenshtein index uses it, and we do not.
echo 'FastSS = editdist = None' >"$work/gensim/similarities/fastss.pyx"
CPPFLAGS=-O3 "$pip" install --quiet "$work" # Not every Python's own flags optimise fully.
