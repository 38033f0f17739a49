# `make demo` and `make test` first install what is missing; see scripts/setup.sh.

# Where rustup puts cargo, for a shell that began before it was installed.
export PATH := $(PATH):$(or $(CARGO_HOME),$(HOME)/.cargo)/bin
RELEASE := $(or $(CARGO_TARGET_DIR),target)/release/warpdiff

.PHONY: demo test setup build lint acceptance

demo: build
	scripts/demo.sh $(RELEASE)

test: setup
	cargo test --locked --workspace

setup:
	scripts/setup.sh

build: setup
	cargo build --locked --release

lint: setup
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --no-default-features --all-targets -- -D warnings
	shellcheck .ci/run scripts/*.sh ir/tools/*.sh

# Every test program in every type, on both chips, at each level, with 100 inputs; and LLVM's
# GPU tests through their own pipelines.
acceptance: setup
	cargo test --locked --release --test worker --test upstream_pipelines -- --ignored
