LINT_VERSION := v2.15.0
NVRTC_VERSION := 12.0.76
# For the tests of the toolkit's headers. CUB compiles with NVRTC only in later releases than the one above.
TOOLKIT_VERSION := 12.6
# These run on Debian 12's Node.js.
ESLINT_VERSION := 9.39.1
TYPESCRIPT_VERSION := 5.9.3

LINT := .tools/golangci-lint
NVRTC := .tools/nvrtc/lib/libnvrtc.so.12
TOOLKIT := .tools/toolkit/bin/ptxas
JAX := .tools/jax/bin/python
JUPYTER := .tools/jupyter/bin/jupyter-lab
PAGE := viewer/internal/remote/page
PAGE_TOOLS := .tools/page/eslint-$(ESLINT_VERSION)-typescript-$(TYPESCRIPT_VERSION)
# The system's own, where a version manager may hide them on PATH.
FLAKE8 ?= $(firstword $(wildcard /usr/bin/flake8) flake8)
MYPY ?= $(firstword $(wildcard /usr/bin/mypy) mypy)

# Tests that need NVRTC find the copy that 'make ptx' installed, if there is one.
WITH_NVRTC := $(if $(wildcard $(NVRTC)),CUGL_NVRTC="$${CUGL_NVRTC:-$(CURDIR)/$(NVRTC)}")
# Builds with the MPI of $MPICC, or of mpicc.
WITH_MPI = -tags mpi -ldflags "$$(scripts/mpi-ldflags)"

.PHONY: build mpi run test bench lint lint-page ptx dist wheel gpu-bundle tools clean

# bin/cugl
build:
	@scripts/setup build
	go build -o bin/cugl ./cmd/cugl

# bin/cugl-mpi, for mpirun or srun.
mpi:
	@scripts/setup build mpi
	flags=$$(scripts/mpi-ldflags) && go build -tags mpi -ldflags "$$flags" -o bin/cugl-mpi ./cmd/cugl

# Opens the viewer, or writes cugl.png if there is no display.
run: build
	@scripts/setup run formats
	@if [ -n "$$DISPLAY" ]; then echo "Press e for the next light, and Space to let traced light clear."; bin/cugl view; else \
		bin/cugl render -o cugl.png --light shadows --light-direction 0.3,1,0.62 && echo "There is no display, so the picture is in cugl.png."; fi

# Ends with what was skipped, and why. On a card, packages take turns, because one test crashes a kernel on purpose.
test: $(if $(shell command -v micromamba),$(JAX) $(JUPYTER) $(TOOLKIT))
	@scripts/setup build run formats test mpi $(if $(shell command -v apt-get),dist wheel)
	$(WITH_NVRTC) go run ./internal/testkit/testreport $(if $(wildcard /dev/nvidiactl),-p 1 )./...
	go run ./internal/testkit/testreport $(WITH_MPI) -p 1 -run MPI ./internal/ranks/mpi ./cmd/cugl

# One table of every benchmark. ARGS='-json FILE' saves it too, and ARGS=-h lists the other flags.
bench:
	@scripts/setup build run formats bench mpi
	go test -c $(WITH_MPI) -o bench/test ./bench
	go test -c -o volume/test ./volume
	go test -c -o viewer/internal/remote/test ./viewer/internal/remote
	go build -o bin/cugl ./cmd/cugl
	go build -o bin/table ./bench/table
	@$(WITH_NVRTC) bin/table $(ARGS) bench/test volume/test viewer/internal/remote/test

lint: tools lint-page
	@scripts/setup build lint
	go vet -tags mpi ./...
	$(LINT) run ./...
	$(FLAKE8) --max-line-length 100 bench demos live volume
	$(MYPY) --strict --ignore-missing-imports --cache-dir /dev/null bench/*.py volume/testdata/*.py demos/*/*.py live/python/cugl_live live/python/cugl

lint-page: $(PAGE_TOOLS)
	.tools/page/node_modules/.bin/eslint --max-warnings 0 $(PAGE) live/python/cugl/widget.js eslint.config.mjs
	.tools/page/node_modules/.bin/tsc -p $(PAGE)/jsconfig.json

# Regenerates the committed PTX, which needs no GPU.
ptx: $(NVRTC) $(TOOLKIT)
	@scripts/setup build
	CUGL_NVRTC="$(CURDIR)/$(NVRTC)" go generate ./...

# dist/cugl-linux-amd64.tar.gz
dist:
	@scripts/setup build run formats dist
	scripts/dist

# dist/cugl-*.whl: the Python packages with the command.
wheel:
	@scripts/setup build run formats dist wheel
	scripts/wheel

# dist/gpu-bundle.tar.xz: tests, benchmarks and demos for a GPU host without Go.
gpu-bundle:
	@scripts/setup build bundle mpi
	scripts/gpu-bundle

tools:
	@$(LINT) version 2>/dev/null | grep -qF " $(LINT_VERSION:v%=%) " || \
		GOBIN="$(CURDIR)/.tools" nice go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(PAGE_TOOLS):
	@command -v npm >/dev/null || scripts/setup npm
	npm install --prefix .tools/page --no-save --no-audit --no-fund --ignore-scripts --loglevel error \
		eslint@$(ESLINT_VERSION) @eslint/js@$(ESLINT_VERSION) typescript@$(TYPESCRIPT_VERSION)
	@touch $@

$(NVRTC):
	@command -v micromamba >/dev/null || { \
		echo "NVRTC is installed with micromamba, which is missing: see https://mamba.readthedocs.io to get it." >&2; exit 1; }
	micromamba create -y -q -p "$(CURDIR)/.tools/nvrtc" -c conda-forge cuda-nvrtc=$(NVRTC_VERSION)

$(TOOLKIT):
	micromamba create -y -q -p "$(CURDIR)/.tools/toolkit" -c conda-forge cuda-version=$(TOOLKIT_VERSION) \
		cuda-nvrtc cuda-cudart-dev cuda-crt-dev_linux-64 cuda-cccl libcurand-dev cuda-nvcc-tools

# Debian has no JAX. Without it, the tests of publishing its arrays are skipped.
$(JAX):
	micromamba create -y -q -p "$(CURDIR)/.tools/jax" -c conda-forge jax 'jaxlib=*=cpu*'

# For the test of cugl.show in a notebook.
$(JUPYTER):
	micromamba create -y -q -p "$(CURDIR)/.tools/jupyter" -c conda-forge jupyterlab anywidget numpy

clean:
	rm -rf bin dist cugl.png bench/test volume/test viewer/internal/remote/test
