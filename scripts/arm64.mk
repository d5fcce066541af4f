# linux/arm64 from another machine, with Debian's cross compiler and qemu. The Fortran modules and
# the stand-ins for vendors' libraries come only from a native build.

ARM64 := GOARCH=arm64 CC=aarch64-linux-gnu-gcc
ARM64_TESTED := $(addprefix ./internal/,datatype reduce engine mpi) ./provider/shm

.PHONY: arm64 test-arm64
arm64:
	@scripts/need-packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	$(ARM64) $(MAKE) --no-print-directory TREE=build/arm64 library commands build/arm64/include/mpi.h build/arm64/include/mpi-ext.h

# The test left out starts its own binary again, which qemu-user cannot do without binfmt_misc.
test-arm64: all arm64
	@scripts/need-packages qemu-user
	$(ARM64) CGO_ENABLED=0 $(GO) test -trimpath -vet=off -exec qemu-aarch64 -timeout 10m -skip TestDeadlockOfAThousandRanks $(ARM64_TESTED)
	$(GO) test -count=1 -tags qemu ./tests/go/install -run Arm64
