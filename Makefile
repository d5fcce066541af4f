# make            the library, its header and the commands, under build/
# make test       every check
# make generate   rewrite what follows from the API table

GO ?= go
SONAME := libmpi_abi.so.1
COMMANDS := $(notdir $(wildcard cmd/*))

# -Bno-symbolic lets a tool interpose on MPI_* and a program's Fortran common blocks be the ones we see.
LINK := -Wl,-soname,$(SONAME),-Bno-symbolic,--version-script=$(CURDIR)/capi/exports.map,-T,$(CURDIR)/capi/lazy.ld,--wrap=pthread_create

.PHONY: all library commands generate
all: library commands build/include/mpi.h

# Go decides what is out of date, and leaves a file that is not.
library:
	CGO_ENABLED=1 $(GO) build -trimpath -buildmode=c-shared -ldflags='-compressdwarf=false -extldflags=$(LINK)' -o build/lib/libmpi.so ./capi
	@ln -sf libmpi.so build/lib/$(SONAME)
	@ln -sf libmpi.so build/lib/libmpi_abi.so

commands:
	CGO_ENABLED=0 $(GO) build -trimpath -o build/bin/ $(addprefix ./cmd/,$(COMMANDS))
	@ln -sf mpicc build/bin/mpicxx
	@ln -sf mpiexec build/bin/mpirun

build/include/%: include/%
	@mkdir -p $(@D)
	cp $< $@

generate:
	$(GO) run ./scripts/generate
