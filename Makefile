# "make help" lists the targets. docs/testing.md says more.

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
HADOOP_VERSIONS ?= 2.10.2 3.3.6 3.4.2 3.5.0
SOAK ?= 20m
COMPOSE ?= docker compose
ARGS ?=
DIST ?= dist
ARCHES ?= amd64 arm64

BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)'
NFPM := go run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
# A package's version must begin with a digit, which an untagged commit's need not.
PACKAGE_VERSION := $(if $(filter v%,$(VERSION)),$(VERSION),0.0.0-$(VERSION))
E2E := go test -count=1 -timeout 60m ./internal/e2e
MAIN_E2E := $(E2E) -run '^TestMiniCluster$$'
# These tests differ between Hadoop versions.
VERSION_E2E := $(E2E) -run '^(TestMiniCluster|TestPluginHints)$$'
MAVEN := mvn --batch-mode --quiet --file deploy/plugin -Dfairlead.version=$(VERSION)

.PHONY: FORCE build plugin lint-plugin test-plugin dist help lint test test-short test-matrix test-compose test-jobs cluster compose-files bench-steer bench-scale bench-solve fidelity soak reproduce clean

build: ## Build bin/fairlead
	$(BUILD) -o bin/fairlead ./cmd/fairlead

plugin: bin/fairlead-yarn.jar ## Build the ResourceManager plug-in, bin/fairlead-yarn.jar; needs a JDK and Maven

# Directories are prerequisites too, so that deleting a source file rebuilds the jar.
bin/fairlead-yarn.jar: bin/version deploy/plugin/pom.xml $(shell find deploy/plugin/src/main)
	$(MAVEN) -Dmaven.test.skip package
	cp deploy/plugin/target/fairlead-yarn.jar $@

# This file changes only when VERSION does.
bin/version: FORCE
	@mkdir -p bin
	@echo '$(VERSION)' | cmp -s - $@ || echo '$(VERSION)' >$@

dist: build plugin ## Build the plug-in, and static binaries and deb and rpm packages for each of ARCHES, into DIST
	mkdir -p $(DIST)
	cp bin/fairlead-yarn.jar $(DIST)/
	bin/fairlead completion bash >bin/fairlead.bash
	for arch in $(ARCHES); do \
		binary=$(DIST)/fairlead-linux-$$arch; \
		GOOS=linux GOARCH=$$arch $(BUILD) -o $$binary ./cmd/fairlead || exit; \
		for format in deb rpm; do \
			ARCH=$$arch VERSION=$(PACKAGE_VERSION) BINARY=$$binary \
				$(NFPM) package --config deploy/package/nfpm.yaml --packager $$format --target $(DIST)/ || exit; \
		done; \
	done

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-14s %s\n", $$1, $$2 }' Makefile

lint: lint-plugin ## Run golangci-lint, which includes go vet, and the plug-in's linters
	golangci-lint run

lint-plugin: ## Run Checkstyle and javac's warnings on the plug-in, and Checkstyle on the embedded ResourceManager
	$(MAVEN) checkstyle:check test-compile

test-plugin: ## Run the plug-in's unit tests; ARGS=-Dtest=CLASS picks some
	$(MAVEN) test $(ARGS)

test: test-plugin ## Run every test, with real Hadoop daemons
	go test $$(go list ./... | grep -v /internal/e2e)
	$(E2E)
	FAIRLEAD_HADOOP=3.3.6 $(VERSION_E2E)

test-short: ## Run the tests that need no Java
	go test -short ./...

test-matrix: ## Run the main end-to-end test and the plug-in's on each of HADOOP_VERSIONS
	for version in $(HADOOP_VERSIONS); do FAIRLEAD_HADOOP=$$version $(VERSION_E2E) || exit; done

test-compose: ## Run the main end-to-end test against deploy/compose
	cd deploy/compose && $(COMPOSE) up --build --detach --wait
	FAIRLEAD_RM=http://127.0.0.1:8088 $(MAIN_E2E); status=$$?; \
		cd deploy/compose && { test $$status = 0 || $(COMPOSE) logs --tail 50; $(COMPOSE) down --volumes; }; exit $$status

test-jobs: ## Run real MapReduce and Spark jobs under the plug-in; ARGS='-run NAME' picks some
	$(E2E) -tags jobs -v -run '^TestJobs' $(ARGS)

cluster: ## Run the mini cluster on loopback; ARGS=-h lists other clusters
	@go run ./internal/testbed/cmd/cluster $(ARGS)

compose-files: ## Write deploy/compose's generated files from the testbed's description
	go test ./internal/testbed -run TestComposeFiles -update
	chmod -R a+rX deploy/compose/generated

bench-steer: ## Compare job times and shares, stock and with the plug-in, on real ResourceManagers; ARGS=-simulate is quick, -h lists options
	@go run ./internal/testbed/cmd/benchsteer $(ARGS)

bench-throughput: ## Measure a real ResourceManager's grants a second, stock and with the plug-in; ARGS=-h for options
	@go run ./internal/testbed/cmd/benchthroughput $(ARGS)

fidelity: ## Compare the simulator with a real ResourceManager; real results are kept in dist/fidelity
	mkdir -p dist/fidelity
	test -s dist/fidelity/real.jsonl || go run ./internal/testbed/cmd/benchsteer -json dist/fidelity/real.jsonl $(or $(ARGS),days:unlike85 days:large backlogs:cloud backlogs:mixed)
	go run ./internal/simulator/fidelity dist/fidelity/real.jsonl

bench-scale: build ## Time every command and endpoint on small and large input; needs GNU time; ARGS=-h for options
	@go run ./internal/scalebench $(ARGS)

bench-solve: build bin/peers/installed ## Check and time solve against HiGHS and Clarabel; needs Python; ARGS=-h for options
	@bin/peers/bin/python -B internal/solvebench/bench.py $(if $(ORACLE),--oracle '$(ORACLE)') $(ARGS)

bin/peers/installed: internal/solvebench/requirements.txt
	python3 -m venv bin/peers
	bin/peers/bin/pip install --quiet --requirement $<
	touch $@

soak: ## Run the daemon under bursty load for SOAK
	go test -count=1 -timeout 0 -tags soak -v ./internal/e2e -run '^TestSoak$$' -soak $(SOAK)

reproduce: ## Rewrite docs/papers.md; needs FAIRLEAD_CORPUS
	go run ./internal/simulator/papers -traces "$(FAIRLEAD_CORPUS)/traces"

clean: ## Remove what was built
	rm -rf bin dist deploy/plugin/target
