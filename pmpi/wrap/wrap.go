// Package wrap writes PMPI tools in C from the API table.
package wrap

import (
	_ "embed"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"mpigo/capi/spec"
	"mpigo/internal/tool"
)

//go:embed preamble.c.txt
var preamble string

// Write writes a tool that wraps the procedures that match the names, or all if there are none.
// A name may lack MPI_, be in any case, and hold the shell's wildcards.
func Write(out io.Writer, names []string) error {
	chapters, err := spec.Load()
	if err != nil {
		return err
	}
	var procedures []*spec.Procedure
	var known []string
	for _, chapter := range chapters {
		for _, p := range chapter.Procedures {
			if p.Standard() {
				procedures = append(procedures, p)
				known = append(known, p.Name)
			}
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(known, func(procedure string) bool { return matches(procedure, name) }) {
			return fmt.Errorf("MPI has no procedure %q%s", name, tool.Suggest("MPI_"+bare(name), known))
		}
	}
	io.WriteString(out, preamble)
	for _, p := range procedures {
		if len(names) == 0 || matches(p.Name, names...) {
			wrapper(out, p)
		}
	}
	return nil
}

func bare(name string) string { return strings.TrimPrefix(strings.ToLower(name), "mpi_") }

func matches(procedure string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(bare(pattern), bare(procedure))
		return matched
	})
}

func wrapper(out io.Writer, p *spec.Procedure) {
	var arguments []string
	for _, param := range p.Params {
		arguments = append(arguments, param.Name)
	}
	prototype := p.Prototype("")
	if matches(p.Name, "Psend_init", "Precv_init") {
		prototype = strings.Replace(prototype, "int count", "PARTITION_COUNT count", 1)
	}
	prototype = strings.Replace(prototype, "const int array_of_partitions", "PARTITION_NUMBER array_of_partitions", 1)
	fmt.Fprintf(out, "\n#if %s!defined(%s)\n%s {\n    WRAP(%s, %[2]s, (%[5]s));\n}\n#endif\n",
		condition(p.Name), p.Name, prototype, p.ResultType(), strings.Join(arguments, ", "))
}

// arrivals says which MPIs have the procedures that MPI 3.1 lacks. The first row that matches counts.
var arrivals = []struct {
	condition string
	patterns  []string
}{
	{"defined(MPI_ABI_VERSION)", []string{"Psend_init_c", "Precv_init_c"}},
	{"STANDARD >= 50", []string{"Abi_*", "*_toint", "*_fromint"}},
	{"STANDARD >= 41", []string{"Buffer_flush", "Buffer_iflush", "*_attach_buffer*", "*_detach_buffer*", "*flush_buffer", "Get_hw_resource_info",
		"Remove_error_*", "Request_get_status_*", "Status_?et_error", "Status_?et_source", "Status_?et_tag", "Status_set_elements_c", "Type_get_value_index"}},
	{"STANDARD >= 40", []string{"*_c", "Session_*", "*_from_group*", "Group_from_session_pset", "Info_create_env", "Info_get_string", "Comm_idup_with_info",
		"Isendrecv*", "Pready*", "Parrived", "Psend_init", "Precv_init", "Barrier_init", "Bcast_init", "*gather*_init", "*scatter*_init",
		"*alltoall*_init", "*reduce_init", "*scan_init", "T_event_*", "T_source_*", "T_category_*_events"}},
}

func condition(procedure string) string {
	for _, arrival := range arrivals {
		if matches(procedure, arrival.patterns...) {
			return arrival.condition + " && "
		}
	}
	return ""
}
