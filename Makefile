# The project's commands. Each installs what it needs on Debian 12; building Ingot itself needs only cargo and cc.

TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
INGOT := $(TARGET)/release/ingot

# The system's `cc`, which gcc provides, links for rustc and compiles mimalloc.
DEMO_PACKAGES := gcc libc6-dev
BENCH_PACKAGES := $(DEMO_PACKAGES) binutils clang-22 g++ lld-22 llvm-22 python3
TEST_PACKAGES := $(BENCH_PACKAGES) $(shell cat tests/packages/*.txt)
LINT_PACKAGES := gcc git libc6-dev python3-venv shellcheck

.PHONY: build demo dist test test-install fuzz lint bench bench-links bench-features test-tools lint-tools
.NOTPARALLEL:

build:
	cargo build --release --locked

demo:
	@.ci/install-packages $(DEMO_PACKAGES)
	@$(MAKE) --no-print-directory build
	@examples/demo/run $(INGOT) target/demo

dist: build
	.ci/dist $(INGOT) target/dist

# The end-to-end cases run an optimized Ingot that Ingot has linked, so they test that link too.
test: test-tools
	cargo test --workspace --locked --no-run
	.ci/self-link $(TARGET)/debug/ingot $(TARGET)/self-link
	INGOT=$(TARGET)/self-link/ingot cargo test --workspace --locked --no-fail-fast

# Builds the last commit once more with `cargo install`, and tests that and the tarball.
test-install: test-tools dist
	tests/installation/run target/dist/*.tar.gz

fuzz: test-tools
	tests/fuzz/run 300

lint: lint-tools
	.ci/lint

# For example: make bench-links BENCH_ARGS='lua zstd --links=1'
bench: bench-links bench-speed bench-features

.PHONY: bench-speed
bench-speed:
	@.ci/install-packages $(BENCH_PACKAGES) bzip2 libclang-rt-22-dev xz-utils
	@$(MAKE) --no-print-directory build
	@tests/bench/speed $(INGOT) $(SPEED_ARGS)

bench-links:
	@.ci/install-packages $(BENCH_PACKAGES)
	@$(MAKE) --no-print-directory build
	@tests/bench/report $(INGOT) $(BENCH_ARGS)

bench-features: test-tools build
	@tests/bench/features $(INGOT)

test-tools:
	@.ci/install-packages $(TEST_PACKAGES)

lint-tools:
	@.ci/install-packages $(LINT_PACKAGES)
	@.ci/install-linters
