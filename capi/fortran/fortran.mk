# The Fortran modules and libmpifort_abi, where there is a gfortran. libmpi.so has the procedures
# themselves; this library holds only what the compiler makes of the modules' types.

GFORTRAN ?= gfortran
FORTRAN_SONAME := libmpifort_abi.so.1
FORTRAN_OBJECTS := $(addprefix build/fortran/,mpigo_shared.o mpi.o mpi_f08.o)

all: build/include/mpif.h
ifneq ($(shell command -v $(GFORTRAN)),)
all: build/lib/$(FORTRAN_SONAME)
endif

build/fortran/%.o: capi/fortran/%.f90 capi/fortran/%.gen.f90
	@mkdir -p $(@D) build/include
	$(GFORTRAN) -O1 -fPIC -Wall -Wextra -Werror -Wno-c-binding-type -Jbuild/include -c $< -o $@

build/fortran/mpigo_shared.o: capi/fortran/comparisons.gen.f90
build/fortran/mpi.o build/fortran/mpi_f08.o: build/fortran/mpigo_shared.o

build/lib/$(FORTRAN_SONAME): $(FORTRAN_OBJECTS) | library
	$(GFORTRAN) -shared -Wl,-soname,$(FORTRAN_SONAME),-rpath,'$$ORIGIN' $^ -Lbuild/lib -Wl,--no-as-needed -lmpi_abi -Wl,--as-needed -o $@
	@ln -sf $(FORTRAN_SONAME) build/lib/libmpifort_abi.so
