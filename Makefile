export CGO_ENABLED = 0

GOBIN := $(or $(shell go env GOBIN),$(shell go env GOPATH)/bin)

# Pinned outside tools, which only lint, e2e and bench use. They need Node 22 or later.
TOOLS := $(CURDIR)/.tools
NPM_TOOLS := .tools/node_modules/.package-lock.json
WITH_TOOLS := PATH="$(TOOLS)/node_modules/.bin:$$PATH"

# Most tests wait for processes, so more can run at once than there are cores.
TEST := go test -parallel 4

.PHONY: build install uninstall generate test race e2e soak bench lint generated-check schema-check schema-accept

build:
	go build -o h2c .

install:
	go install .
	"$(GOBIN)/h2c" install

uninstall:
	"$(GOBIN)/h2c" uninstall

generate:
	go generate ./...
	go generate -C examples/tracker ./...

# lint does the vetting.
test:
	$(TEST) -p 8 -vet=off ./...
	go test -C examples/tracker -vet=off ./...

race:
	CGO_ENABLED=1 $(TEST) -race -timeout 30m ./...

e2e: $(NPM_TOOLS)
	$(WITH_TOOLS) $(TEST) -tags e2e -count 1 -timeout 30m ./e2e

soak:
	go test -v -count 1 -timeout 60m ./e2e -run AtRandom -kills 200 -tasks 1000
	go test -v -count 1 -timeout 60m ./e2e -run NoSequence -histories 50 -history-length 50
	go test -count 1 ./internal/runner/workspace -run RandomEdits -seeds 200
	go test -count 1 ./gen/internal/diff -run 'Compatible|Unchanged' -rapid.checks 5000

# ROWS picks benchmarks by name, as in `make bench ROWS='Memory|Start'`.
ROWS := .
bench: $(NPM_TOOLS)
	$(WITH_TOOLS) go test -C bench -bench '$(ROWS)' -benchtime 1x -timeout 30m

lint: $(NPM_TOOLS)
	go tool gen lint tools.yaml
	go tool gen lint inbox.yaml
	golangci-lint run ./...
	cd bench && golangci-lint run ./... && go vet ./...
	cd examples/tracker && golangci-lint run ./...
	for os in linux darwin windows; do GOOS=$$os go vet ./... && GOOS=$$os go vet -tags e2e,dist ./e2e || exit; done
	$(WITH_TOOLS) biome ci --error-on-warnings .
	$(WITH_TOOLS) tsc -p internal/server/console

generated-check:
	go tool gen check
	go tool gen check -spec inbox.yaml -out generated/inbox -handlers handlers/inbox -ts internal/server/console/static/js/inbox.d.ts
	go tool -C examples/tracker gen check -docs .
	go mod tidy -diff
	go mod tidy -C bench -diff
	go mod tidy -C examples/tracker -diff

schema-check:
	go tool gen diff $(DIFF_FLAGS) testdata/released/tools.json tools.yaml
	go tool gen diff $(DIFF_FLAGS) testdata/released/inbox.json inbox.yaml

# Records a release, or accepts every change since the last. Commit what it changes.
schema-accept: generate
	cp generated/schema.json testdata/released/tools.json
	cp generated/inbox/schema.json testdata/released/inbox.json

.PHONY: dist dist-check
dist:
	rm -rf dist
	.ci/dist dist

dist-check: $(NPM_TOOLS)
	$(WITH_TOOLS) go test -tags e2e,dist -count 1 -timeout 30m ./e2e -run Released

$(NPM_TOOLS): e2e/tools/package.json
	@node -e 'if (parseInt(process.versions.node) < 22) { console.error("The outside tools need Node 22 or later."); process.exit(1) }'
	mkdir -p .tools
	cp $< .tools/
	npm install --prefix .tools --no-audit --no-fund --no-package-lock
	touch $@
