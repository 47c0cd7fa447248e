# Every target sets up .venv for itself. PYTHON chooses the interpreter, 3.14 or later.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
NATIVE := $(shell find csrc fastvec/_native -name '*.[ch]' -o -name '*.pyx' -o -name '*.pxi')
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: demo test lint sanitize dist-check bench-tools clean

demo: .venv/installed
	@"$(BIN)/fastvec" demo $(if $(CORPUS),"$(CORPUS)")

test: .venv/installed .venv/group-test .venv/gensim
	"$(BIN)/pytest" -q $(TESTS)

lint: .venv/installed .venv/group-lint
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# The tests again, on a copy built with AddressSanitizer and UBSan. This needs gcc on Linux.
sanitize: .venv/installed .venv/group-test .venv/gensim .venv/group-build
	rm -rf build/sanitized && mkdir -p build/sanitized
	tar -c --exclude='*.so' setup.py pyproject.toml README.md LICENSE csrc fastvec tests benchmarks docs \
		| tar -x -C build/sanitized
	cd build/sanitized && CFLAGS="$(SANITIZERS)" "$(BIN)/python" setup.py -q build_ext --inplace
	cd build/sanitized && ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
		LD_PRELOAD="$$($(CC) -print-file-name=libasan.so) $$($(CC) -print-file-name=libstdc++.so)" \
		"$(BIN)/pytest" -q -m "not unsanitized" $(TESTS)

# Installs the last commit in each way, or in the WAYS given, into new environments of PYTHON.
dist-check: .venv/group-dist
	PYTHON="$(PYTHON)" .ci/dist-check $(WAYS)

bench-tools: .venv/installed .venv/group-bench .venv/gensim

clean:
	rm -rf .venv build dist *.egg-info fastvec/_native/*.so

.venv/bin/pip:
	$(PYTHON) -m venv .venv

.venv/installed: setup.py pyproject.toml $(NATIVE) | .venv/bin/pip
	@echo "Installing fastvec into .venv and compiling its kernels"
	"$(BIN)/pip" install -q -e .
	@touch $@

.venv/gensim: tests/install_gensim.sh | .venv/installed
	@echo "Compiling gensim, to compare against"
	tests/install_gensim.sh "$(BIN)/pip"
	@touch $@

# The tools of one dependency group in pyproject.toml.
.venv/group-%: pyproject.toml | .venv/installed
	"$(BIN)/pip" install -q --group $*
	@touch $@
