# Each target installs the Debian or Ubuntu packages that it lacks, configures, builds and runs.

JOBS ?= $(shell nproc)
PREFIX ?= $(HOME)/.local/foothill
FUZZ_SECONDS ?= 600

TEST_PACKAGES := libgtest-dev libgmock-dev libbenchmark-dev
ARM_PACKAGES := g++-aarch64-linux-gnu qemu-user \
	$(addsuffix :arm64,libhwy-dev libboost-context-dev libblis-serial-dev libgmock-dev libbenchmark-dev)
CLANG_PACKAGES := clang libclang-rt-dev llvm
# Bochs rounds float16 ties away from zero, where a real processor rounds them to even.
FLOAT16_TIE_TESTS := Cast.WidensAndNarrows*:RRelu.DrawsTheSameSlopes*:Every*/AddRmsNorm:EveryOperator.*RReluWithNoise
export CMAKE_C_COMPILER_LAUNCHER ?= $(shell command -v ccache)
export CMAKE_CXX_COMPILER_LAUNCHER ?= $(CMAKE_C_COMPILER_LAUNCHER)

# $(call build,PRESET[,TARGETS])
build = cmake --preset $(1) --log-level=WARNING $(CMAKE_ARGS) >/dev/null && \
	cmake --build --preset $(1) -j $(JOBS) $(if $(2),--target $(2))

.PHONY: help demo test test-cpp test-python test-sanitizers test-arm check-arm test-avx512 test-long test-llama fuzz bench install lint format clean packages
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile

packages:
	@tools/install-packages $(TEST_PACKAGES)

demo: packages ## Run, check and time the four core operators
	@$(call build,release,foothill_demo)
	@build/release/bin/foothill_demo

test: test-cpp test-python ## Run the C++ and the PyTorch tests

test-cpp: packages ## Run the C++ tests alone
	@$(call build,release)
	@ctest --preset release -j $(JOBS)

test-python: ## Run the PyTorch tests alone
	@tools/test-python

test-sanitizers: ## Run the C++ tests under ASan, UBSan and TSan, with GCC and clang
	@tools/install-packages $(TEST_PACKAGES) $(CLANG_PACKAGES)
	@for preset in asan asan-clang tsan tsan-clang; do \
		$(call build,$$preset) && ctest --preset $$preset -j $(JOBS) || exit 1; done

test-arm: ## Cross-compile everything for 64-bit Arm, and run the tests under qemu
	@tools/install-packages $(ARM_PACKAGES)
	@$(call build,aarch64)
	@ctest --preset aarch64 -j $(JOBS)

check-arm: ## The quick part of that, with SVE in -march: the libraries and the Ascend C tests
	@tools/install-packages $(ARM_PACKAGES)
	@$(call build,aarch64-sve,src/all ascendc_test ascendc_process_test)
	@ctest --preset aarch64-sve

# The emulated machine has no headers for the registry's test to read.
test-avx512: packages ## Run the operator tests on an emulated AVX-512 processor (slow)
	@$(call build,release,ops_test)
	@tools/emulate-avx512 build/release/bin/ops_test --gtest_color=no '--gtest_filter=-$(FLOAT16_TIE_TESTS):Registry.*'

test-long: packages ## Run the soak and the 4 GiB tensor
	@$(call build,release,long_test)
	@build/release/bin/long_test

test-llama: packages ## Build llama.cpp on Foothill, and check its operators, logits and speed (slow)
	@tools/install-packages python3-venv
	@$(call build,release,src/all npu-smi)
	@cmake --install build/release --prefix build/llama/foothill >/dev/null
	@tests/llama/run build/llama $(LLAMA_ARGS)

fuzz: ## Fuzz the C interface and the launch rewriter, each for FUZZ_SECONDS
	@tools/install-packages $(TEST_PACKAGES) $(CLANG_PACKAGES)
	@$(call build,fuzz,fuzz_calls fuzz_rewriter)
	@mkdir -p build/fuzz/corpus/calls build/fuzz/corpus/rewriter
	cd build/fuzz && bin/fuzz_calls -max_total_time=$(FUZZ_SECONDS) -timeout=20 corpus/calls
	cd build/fuzz && bin/fuzz_rewriter -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-dict=../../tests/fuzz/rewriter.dict corpus/rewriter

bench: ## Time the operators beside the memory floor, PyTorch and oneDNN; BENCH_ARGS=--help lists options
	@tools/install-packages $(TEST_PACKAGES) libdnnl-dev
	@$(call build,release,foothill_bench foothill_compare)
	@"$$(tools/python-environment bench)" bench/compare $(BENCH_ARGS)

install: ## Install the headers and libraries under PREFIX
	@tools/install-packages
	cmake -S . -B build/install -G Ninja -DBUILD_TESTING=OFF $(CMAKE_ARGS)
	cmake --build build/install -j $(JOBS)
	cmake --install build/install --prefix "$(PREFIX)"

lint: ## Run clang-format, clang-tidy, ruff and mypy
	@tools/install-packages $(TEST_PACKAGES) clang-format libdnnl-dev
	@$(call build,release,foothill_core)
	@tools/lint-cpp build/release
	@tools/lint-python

format: ## Reformat the C++ sources
	@tools/install-packages clang-format
	@tools/lint-cpp --fix-format

clean: ## Remove everything that was built
	rm -rf build
