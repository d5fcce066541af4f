package main

import (
	"fmt"
	"strings"

	"mpigo/capi/abi"
)

// definitions maps symbols to C text, in which NAME stands for the symbol.
type definitions map[string]string

// fortranModules defines what gfortran's code takes from a vendor's modules, beside the procedures in libmpi.so.
func fortranModules(a abi.ABI, exported map[string]bool) definitions {
	d := definitions{}
	for name := range strings.FieldsSeq(`comm_dup_fn comm_null_copy_fn comm_null_delete_fn type_dup_fn type_null_copy_fn
		type_null_delete_fn win_dup_fn win_null_copy_fn win_null_delete_fn conversion_fn_null conversion_fn_null_c`) {
		d.forward("__mpi_f08_callbacks_MOD_mpi_"+name, "pmpi_"+name+"_")
	}
	if a == abi.MPICH {
		d.addMPICHs()
	} else {
		d.addOpenMPIs(exported)
	}
	return d
}

// forward passes on as many words as any Fortran procedure has arguments; those beyond its own do no harm.
func (d definitions) forward(name, target string) {
	args := strings.Join(strings.Split("abcdefghijklmn", ""), ", ")
	words := "word " + strings.ReplaceAll(args, ", ", ", word ")
	d[name] = fmt.Sprintf("void %s(%s); void NAME(%[2]s) { %[1]s(%[3]s); }", target, words, args)
}

func (d definitions) comparisons(equal, unequal string) {
	d[equal], d[unequal] = "int NAME(int *a, int *b) { return *a == *b; }", "int NAME(int *a, int *b) { return *a != *b; }"
}

func (d definitions) sizeof(name string, bytes int) {
	d[name] = fmt.Sprintf("void NAME(void *x, int *size, int *ierror) { *size = %d; if (ierror) *ierror = 0; }", bytes)
}

func integer(value int) string { return fmt.Sprintf("int NAME = %d;", int32(value)) }

func noun(t *abi.HandleType) string { return strings.ToLower(strings.TrimPrefix(t.Name, "MPI_")) }

func (d definitions) addMPICHs() {
	for _, t := range abi.HandleTypes {
		for _, h := range t.Handles {
			if h.MPICH != abi.Absent {
				d["__mpi_f08_compile_constants_MOD_"+strings.ToLower(h.Name)] = integer(h.MPICH)
			}
		}
		d.comparisons("__mpi_constants_MOD_"+noun(t)+"eq", "__mpi_constants_MOD_"+noun(t)+"neq")
		for _, form := range []string{"%s", "f08_%s_f", "f_%s_f08"} {
			name := "__mpi_f08_types_MOD_mpi_" + noun(t) + "_" + form
			d.comparisons(fmt.Sprintf(name, "eq"), fmt.Sprintf(name, "neq"))
		}
	}
	for name := range strings.FieldsSeq("argv_null argvs_null buffer_automatic errcodes_ignore unweighted weights_empty") {
		d["__mpi_f08_link_constants_MOD_mpi_"+name] = "char NAME;"
	}
	for _, name := range []string{"status_f2f08", "status_f082f"} {
		d.forward("__mpi_f08_types_MOD_mpi_"+name, "mpi_"+name+"_f08_")
	}
	for kind, bytes := range map[string]int{"ch": 1, "ch1": 1, "cx": 8, "cx8": 8, "cx16": 16, "d": 8, "i": 4, "i1": 1, "i2": 2,
		"i4": 4, "i8": 8, "l": 4, "l4": 4, "r": 4, "r4": 4, "r8": 8} {
		d.sizeof("__mpi_sizeofs_MOD_mpi_sizeof_"+kind, bytes)
		d.sizeof("__mpi_sizeofs_MOD_mpi_sizeof_"+kind+"v", bytes)
	}
}

func (d definitions) addOpenMPIs(exported map[string]bool) {
	for _, t := range abi.HandleTypes {
		for _, h := range t.Handles {
			if h.OpenMPI != "" {
				name := strings.ToLower(h.Name)
				d["__mpi_f08_types_MOD_"+name], d["ompi_f08_"+strings.TrimSuffix(name, "_t")] = integer(h.OpenMPIFortran), integer(h.OpenMPIFortran)
			}
		}
		for _, module := range []string{"mpi_f08_types", "mpi_types"} { // of Open MPI 4, and 5
			name := "__" + module + "_MOD_ompi_" + noun(t) + "_op_"
			d.comparisons(name+"eq", name+"ne")
		}
	}
	// Its mpi_f08 passes buffers by address, as mpif.h does, under names that libmpi.so leaves to it.
	for name := range exported {
		if body, ok := strings.CutSuffix(name, "_f"); ok && strings.HasPrefix(name, "ompi") && !exported[body[1:]+"_f08_"] {
			d.forward(body[1:]+"_f08_", name)
			d.forward("p"+body[1:]+"_f08_", name)
		}
	}
	for kind, bytes := range map[string]int{"character": 1, "logical": 4, "int8": 1, "int16": 2, "int32": 4, "int64": 8,
		"real32": 4, "real64": 8, "real128": 16, "complex32": 8, "complex64": 16, "complex128": 32} {
		d.sizeof("mpi_sizeof_"+kind+"_scalar_", bytes)
		for rank := 1; rank <= 15; rank++ {
			d.sizeof(fmt.Sprintf("mpi_sizeof_%s_r%d_", kind, rank), bytes)
		}
	}
}
