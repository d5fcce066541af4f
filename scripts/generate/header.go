package main

import (
	_ "embed"
	"slices"
	"strings"
	"text/template"

	"mpigo/capi/abi"
	"mpigo/capi/spec"
	"mpigo/internal/tool"
)

//go:embed mpi.h.tmpl
var headerTemplate string

func header(files tree, chapters []spec.Chapter) error {
	page, err := template.New("mpi.h").Funcs(template.FuncMap{
		"standard": func(value int) bool { return value != abi.Absent },
		"declared": (*spec.Procedure).Standard,
		"tag":      func(handleType string) string { return strings.Replace(handleType, "MPI_", "MPI_ABI_", 1) },
		"short":    func(handleType string) string { return strings.Replace(handleType, "Datatype", "Type", 1) },
		"prefixes": func() []string { return []string{"", "P"} },
		"statusForms": func() map[string]string {
			return map[string]string{"c": "MPI_Status", "f": "MPI_Fint", "f08": "MPI_F08_status"}
		},
		// These two families are enumerations with a type name of their own.
		"enum": func(f *abi.Family) string {
			return map[*abi.Family]string{abi.Safeties: "MPI_T_cb_safety", abi.SourceOrders: "MPI_T_source_order"}[f]
		},
	}).Parse(headerTemplate)
	if err != nil {
		return err
	}
	var t text
	err = page.Execute(&t, map[string]any{
		"Notice": notice, "Version": tool.Version, "Chapters": slices.DeleteFunc(slices.Clone(chapters), isExtension), "HandleTypes": abi.HandleTypes,
		"Synonyms": abi.Synonyms, "Families": abi.Families, "Sizes": abi.Sizes, "Sentinels": abi.Sentinels,
	})
	files["include/mpi.h"] = t.Bytes()
	return err
}
