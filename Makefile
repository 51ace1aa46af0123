.PHONY: demo test test-engine test-integration lint generate release-check manifests replay soak bench cluster-api e2e interop conformance

AZNET = $(or $(CARGO_TARGET_DIR),target)/debug/aznet

# `--lib` would otherwise compile the simulator again, for unit tests that it does not have.
LIBRARIES = --workspace --exclude armsim
INTEGRATION = --workspace --bins --test '*'

demo: ## Show aznet at work in the sandbox
	cargo build --workspace --locked
	tests/demo.sh

test: ## Run every test
	cargo test $(INTEGRATION) --locked --no-run
	$(MAKE) --jobs 2 --output-sync --no-print-directory test-integration test-engine

# The doctests go first, so that the integration tests have started before a build takes Cargo's lock.
# Without MAKEFLAGS, the compiler does not look for make's job server.
# The engine's tests compute on paused time, so they can use the cores while the others wait for Azure.
# Their build keeps its priority: it uses one core, and would leave the other idle if it ended last.
test-engine:
	MAKEFLAGS= cargo test --workspace --locked --doc
	MAKEFLAGS= cargo test $(LIBRARIES) --locked --lib --no-run
	nice -n 19 cargo test $(LIBRARIES) --locked --lib

# GOGC has the API servers collect their garbage less often.
test-integration:
	GOGC=400 cargo test $(INTEGRATION) --locked

lint: ## Check formatting and lints
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings

generate: ## Rewrite the files that are generated from the types
	cargo build --workspace
	$(AZNET) crds > crds/aznet.yaml
	$(AZNET) schema > config/schema.json
	$(AZNET) reference > docs/fields.md
	UPDATE_EXPECT=1 cargo test $(LIBRARIES) --lib snapshots
	PATH="$(CURDIR)/.sandbox/tools/bin:$$PATH" config/generate.sh

release-check: ## Build, install and run the packages
	tests/release-check.sh

manifests: ## Take each network or managed cluster in FOLDER through its life, and see those in FOLDER/invalid refused
	MANIFESTS="$(abspath $(FOLDER))" cargo test --workspace --test integration given_ -- --ignored --nocapture

replay: ## Replay the recorded Azure traffic in FOLDER against the simulator
	cargo run --quiet --bin replay -- "$(FOLDER)"
	RECORDINGS="$(abspath $(FOLDER))" cargo test $(LIBRARIES) --lib recorded_vnets -- --ignored --nocapture

soak: ## Play seeded histories of edits, faults, crashes and other writers, and judge many random flows
	SEEDS="$(or $(SEEDS),0..10000)" cargo test $(LIBRARIES) --profile long-tests --lib simulation::soak -- --ignored --nocapture --test-threads=1
	CRASH_STEP=1 FLOWS=100000 NETWORKS=400 COMPARISONS=4000 SCHEDULES=10000 HUB_HISTORIES=200 ORDERS=24 EDITS=300 LEDGERS=100 MANIFESTS_DAMAGED=2000 \
		cargo test $(LIBRARIES) --profile long-tests --lib -- traffic:: built_hub:: crashes:: bad_input:: handover:: preview:: --nocapture
	EVERY_CRASH_POINT=1 cargo test --workspace --profile long-tests --test integration crashes::

MEASURE = --quiet -- --ignored --nocapture --test-threads 1
bench: ## Measure the release binary against its targets, and redraw the chart
	ROWS="$(ROWS)" cargo test --workspace --release --test integration $(MEASURE) bench
	cargo test $(LIBRARIES) --profile long-tests --lib $(MEASURE) bench --skip bench_landing_zone
	cargo test $(LIBRARIES) --profile long-tests --lib $(MEASURE) bench_landing_zone # It reads its process's peak memory, so it runs alone.

cluster-api: ## Run Cluster API's controllers and clusterctl from the folder PROGRAMS, on a private network
	cargo test --workspace --test integration the_templates_and_classes
	CLUSTER_API="$(abspath $(PROGRAMS))" unshare --map-root-user --net sh -c \
		'ip link set lo up && cargo test --workspace --offline --test integration real_controllers -- --ignored --nocapture'

e2e: ## Run the chart in real pods under Argo CD
	tests/e2e/run.sh

interop: ## Run az and Terraform beside the operator
	cargo build --workspace
	tests/interop/run.sh

conformance: ## Run a network's life against the ARM endpoint in the environment
	cargo build --workspace
	tests/conformance.sh

include config/release.mk
