# The Fortran modules and libmpifort_abi, where there is a gfortran. libmpi.so has the procedures
# themselves; this library holds what the compiler makes of the modules' types, and the names without an underscore.

GFORTRAN ?= gfortran
FORTRAN_SONAME := libmpifort_abi.so.1
FORTRAN_OBJECTS := $(addprefix build/fortran/,mpigo_shared.o mpi.o mpi_f08.o mpi_ext.o bare_names.o)

all: build/include/mpif.h build/include/mpif-ext.h
ifneq ($(shell command -v $(GFORTRAN)),)
all: build/lib/$(FORTRAN_SONAME)
endif

build/fortran/%.o: capi/fortran/%.f90 capi/fortran/%.gen.f90
	@mkdir -p $(@D) build/include
	$(GFORTRAN) -O1 -fPIC -Wall -Wextra -Werror -Wno-c-binding-type -Jbuild/include -c $< -o $@

build/fortran/mpi_ext.o: capi/fortran/mpi_ext.gen.f90 include/mpif-ext.h build/fortran/mpigo_shared.o
	$(GFORTRAN) -O1 -fPIC -Wall -Wextra -Werror -Iinclude -Jbuild/include -c $< -o $@

build/fortran/mpigo_shared.o: capi/fortran/comparisons.gen.f90
build/fortran/mpi.o build/fortran/mpi_f08.o: build/fortran/mpigo_shared.o

# Each procedure that has the spelling with two underscores gets the one with none.
build/fortran/bare_names.o: $(wildcard capi/fortran/entries/*.[ch]) | library
	@mkdir -p $(@D)
	nm -D --defined-only build/lib/libmpi.so | sed -n 's/.* \(.*\)__$$/BARE_NAME(\1)/p' | \
		$(CC) -O1 -fPIC -Wall -Wextra -Werror -include capi/fortran/entries/bare_names.h -x c -c - -o $@

build/lib/$(FORTRAN_SONAME): $(FORTRAN_OBJECTS) | library
	$(GFORTRAN) -shared -Wl,-soname,$(FORTRAN_SONAME),-rpath,'$$ORIGIN' $^ -Lbuild/lib -Wl,--no-as-needed -lmpi_abi -Wl,--as-needed -o $@
	@ln -sf $(FORTRAN_SONAME) build/lib/libmpifort_abi.so
