# make            the library, its header and the commands, under build/
# make demo       build, and run an example on 4 ranks
# make test       every check; TESTFLAGS goes to go test
# make test-cluster   verbs, NFS and eight cores in an emulated machine, psm3 and Grid Engine; slow, and needs root
# make soak       long random traffic, random kills, and the C tests on up to 64 ranks; SOAKFLAGS sets how long
# make install    into $(DESTDIR)$(PREFIX); make dist: a tarball and a .deb, under build/dist
# make arm64      cross-build under build/arm64; make test-arm64: test that under qemu
# make promise    add what is new in the Go and C interfaces to their records
# make bench      compare the speed with five other MPIs, which it installs
# make profile    rewrite the profile that guides the compiler, after changes to the paths of short calls
# make generate   rewrite what follows from the API table

GO ?= go
TREE := build
SONAME := libmpi_abi.so.1
STATICCHECK := honnef.co/go/tools/cmd/staticcheck@v0.8.2
COMMANDS := $(notdir $(wildcard cmd/*))

# -Bno-symbolic lets a tool interpose on MPI_* and a program's Fortran common blocks be the ones we see.
LINK := -Wl,-soname,$(SONAME),-Bno-symbolic,--version-script=$(CURDIR)/capi/exports.map,-T,$(CURDIR)/capi/lazy.ld,-T,$(CURDIR)/capi/unwind.ld

.PHONY: all library commands generate promise demo test test-cluster soak lint bench profile clean
all: library commands build/lib/mpigo/openmpi/libmpi.so.40 build/include/mpi.h build/include/mpi-ext.h

# Go decides what is out of date, and leaves a file that is not.
library:
	CGO_ENABLED=1 $(GO) build -trimpath -buildmode=c-shared -ldflags='-compressdwarf=false -extldflags=$(LINK)' -o $(TREE)/lib/libmpi.so ./capi
	@ln -sf libmpi.so $(TREE)/lib/$(SONAME)
	@ln -sf libmpi.so $(TREE)/lib/libmpi_abi.so

include capi/fortran/fortran.mk
include scripts/packaging/packaging.mk
include scripts/arm64.mk

commands:
	CGO_ENABLED=0 $(GO) build -trimpath -o $(TREE)/bin/ $(addprefix ./cmd/,$(COMMANDS))
	@for name in mpicxx mpic++ mpiCC mpifort mpif90 mpif77; do ln -sf mpicc $(TREE)/bin/$$name; done
	@for name in mpirun mpiexec.hydra; do ln -sf mpiexec $(TREE)/bin/$$name; done

build/lib/mpigo/openmpi/libmpi.so.40: $(wildcard capi/abi/*.go capi/redirect/* scripts/standins/*.go) internal/launch/preload/preload.go | library
	$(GO) run -trimpath ./scripts/standins build/lib/mpigo

$(TREE)/include/%: include/%
	@mkdir -p $(@D)
	cp $< $@

generate:
	$(GO) run ./scripts/generate

promise: all
	$(GO) test -count=1 ./tests/go/api -run Promised -add

demo:
	@scripts/need-packages gcc libc6-dev
	@$(MAKE) --no-print-directory all
	@mkdir -p build/demo
	build/bin/mpicc -O2 examples/external32.c -o build/demo/external32
	cd build/demo && ../bin/mpiexec -n 4 ./external32

# The jobs under tests/ run what is in build/, which go test's cache cannot see.
test:
	@scripts/need-packages $$(sed 's/#.*//' scripts/packages.txt)
	@$(MAKE) --no-print-directory all lint
	$(GO) test -race -timeout 10m $(TESTFLAGS) $$($(GO) list ./... | grep -v '^mpigo/tests/')
	$(GO) test -count=1 -timeout 12m $(TESTFLAGS) ./tests/...

test-cluster: all
	$(GO) test -count=1 -timeout 0 -v -tags cluster ./tests/cluster $(TESTFLAGS) -peers "$$(scripts/bench/install-peers)"

SOAKFLAGS ?= -duration 10m -kills 200 -deaths 500
soak: all
	$(GO) test -count=1 -timeout 0 -v ./tests/soak $(SOAKFLAGS)
	$(GO) test -count=1 -timeout 0 ./tests/go/survival -every-size
	$(GO) test -count=1 -timeout 0 ./tests/go -run TestCUncrowded -uncrowded '3 9 17 64'

lint:
	@unformatted=$$(gofmt -l .); [ -z "$$unformatted" ] || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	$(GO) run ./scripts/generate -check
	$(GO) mod tidy -diff
	$(GO) vet -tags cluster ./...
	$(GO) run $(STATICCHECK) -tags cluster ./...
	mypy --strict --scripts-are-modules --cache-dir build/mypy scripts/bench/applications scripts/bench/compare scripts/bench/overlap scripts/bench/sizes
	shellcheck $$(grep -rlE '^#!.*\b(ba)?sh\b' --exclude-dir=build --exclude-dir=.git .)

profile: all
	scripts/profile/record
	@$(MAKE) --no-print-directory all

bench: all
	scripts/bench/install-peers
	scripts/bench/compare p2p coll rma io
	scripts/bench/compare everyday threads
	scripts/bench/compare families
	scripts/bench/compare more --more scripts/bench/traced.h
	scripts/bench/compare more --more scripts/bench/untuned.h
	scripts/bench/compare crowded
	scripts/bench/compare tcp ofi
	scripts/bench/compare start2 start16
	scripts/bench/sizes --plot build/sizes.svg
	scripts/bench/overlap
	scripts/bench/costs
	scripts/bench/recovery
	scripts/bench/applications
	scripts/bench/checking

clean:
	rm -rf build
