# A front for CMake. Each target installs what it lacks, and the tools end up in build/bin.
#
#   make         the library, the tools and the examples
#   make demo    trains a network on Fashion-MNIST
#   make test    every test, then again under ASan and UBSan
#   make test-aarch64   runs the harness on AArch64 code, under qemu
#   make bench   times Cotan beside its peers; BENCH="heat scaling" picks programs and tables
#   make torch   installs PyTorch for `make bench` through micromamba; or set TORCH to a Python
#   make wheel   builds dist/*.whl, and tries it in a fresh environment
#   make docs    writes docs/ops.md from the op table
#   make lint    checks format, clang-tidy, ruff and mypy; `make format` rewrites

JOBS ?= $(shell nproc)
CTEST = ctest --output-on-failure --no-tests=error --parallel $(JOBS)
VENV = build/venv
TORCH ?= $(wildcard build/torch/bin/python)
LLVM_BIN = $(if $(LLVM_ROOT),$(LLVM_ROOT),/usr/lib/llvm-22)/bin
SOURCES = $(shell find dialect lib tools python-bindings test docs -name '*.[ch]' -o -name '*.cpp')

.PHONY: all configure demo test test-aarch64 bench torch wheel docs lint format clean
.NOTPARALLEL:
MAKEFLAGS += --no-print-directory

all: configure
	@cmake --build build --parallel $(JOBS)

configure:
	@tools/setup.sh build
	@cmake -G Ninja -S . -B build --log-level=WARNING -DCOTAN_PYTEST=$(abspath $(VENV))/bin/pytest

demo: configure
	@tools/setup.sh data
	@cmake --build build --parallel $(JOBS) --target fashion-mnist
	@build/bin/fashion-mnist

test: all $(VENV)/installed
	@tools/setup.sh data
	$(CTEST) --test-dir build
	@cmake -G Ninja -S . -B build/sanitize --log-level=WARNING -DCOTAN_SANITIZE=ON -DCOTAN_PYTHON=OFF
	@cmake --build build/sanitize --parallel $(JOBS)
	$(CTEST) --test-dir build/sanitize

test-aarch64: all build/test/aarch64-runner
	export PATH="$(LLVM_BIN):$$PATH" QEMU_LD_PREFIX=/usr/aarch64-linux-gnu QEMU_CPU=cortex-a53 \
	  COTAN_HARNESS_RUNNER=build/test/aarch64-runner; \
	for part in semantics dtypes programs ops; do build/test/$${part}_test || exit; done

# It links libm for the kernels that it loads.
build/test/aarch64-runner: configure
	@tools/setup.sh aarch64
	$(LLVM_BIN)/clang --target=aarch64-linux-gnu -fuse-ld=lld -O2 -D_GNU_SOURCE -Ilib -Ilib/include \
	  $(filter-out %/callback_code.c,$(wildcard lib/runtime/*.c)) lib/support/dtype.c \
	  test/harness/array.c test/harness/call.c test/harness/aarch64/runner.c -lm -o $@

bench: configure $(VENV)/installed
	@cmake --build build --parallel $(JOBS) --target cotan-python tensor-run tensor-opt
	@PYTHONPATH=build/python $(VENV)/bin/python tools/bench/bench.py $(TORCH:%=--torch %) $(BENCH)

torch:
	micromamba create --yes --prefix $(abspath build/torch) --channel conda-forge pytorch-cpu numpy

wheel:
	@tools/setup.sh build python
	rm -rf dist
	python3 -m venv --clear build/wheel
	build/wheel/bin/pip wheel --quiet --no-deps --wheel-dir dist .
	build/wheel/bin/pip install --quiet dist/*.whl
	sed -n '/^```python/,/^```/{//!p}' README.md | COTAN_CACHE_DIR= build/wheel/bin/python -I
	build/wheel/bin/tensor-opt --ct-compile docs/examples/loss.mlir -o /dev/null

docs: configure
	@cmake --build build --parallel $(JOBS) --target reference_test
	build/test/reference_test --write > build/ops.md
	mv build/ops.md docs/ops.md

lint: configure $(VENV)/installed
	@tools/setup.sh lint
	@$(LLVM_BIN)/clang-format --dry-run --Werror $(SOURCES)
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy
	@printf '%s\n' $(filter %.c,$(SOURCES)) | \
	  xargs -P $(JOBS) -n 4 $(LLVM_BIN)/clang-tidy --quiet -p build
	@echo "clang-format and clang-tidy found nothing"

format: $(VENV)/installed
	@tools/setup.sh lint
	@$(LLVM_BIN)/clang-format -i $(SOURCES)
	$(VENV)/bin/ruff format

$(VENV)/installed: tools/requirements.txt
	@tools/setup.sh python
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

clean:
	rm -rf build dist
