package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"strings"
)

// inner is put before the name of an internal package where a public one imports it.
const inner = "inner"

// A direction is towards an internal type or towards its public twin.
type direction string

const inward, outward direction = "inward", "outward"

// twin returns the declaration of a named type that is written in a package, if that has a public twin.
func (f *facade) twin(in *source, t ast.Expr) (*source, *ast.TypeSpec) {
	switch t := t.(type) {
	case *ast.SelectorExpr:
		if isPointer(t) {
			return f.twin(f.sources["datatype"], ast.NewIdent("Address"))
		}
		if other := f.sources[types.ExprString(t.X)]; other != nil {
			return f.twin(other, t.Sel)
		}
	case *ast.Ident:
		if in.types[t.Name] != nil && !in.lists(t.Name) {
			f.err = fmt.Errorf("%s.%s is needed, but not listed", in.name, t.Name)
		}
		return in, in.types[t.Name]
	}
	return in, nil
}

func isPointer(t ast.Expr) bool { return types.ExprString(t) == "unsafe.Pointer" }

// spell returns a type that is written in a package, as the facade writes it or its twin.
func (f *facade) spell(in *source, t ast.Expr, to direction) string {
	switch t := t.(type) {
	case *ast.StarExpr:
		return "*" + f.spell(in, t.X, to)
	case *ast.ArrayType:
		return "[]" + f.spell(in, t.Elt, to)
	case *ast.Ellipsis:
		return "..." + f.spell(in, t.Elt, to)
	}
	switch home, declaration := f.twin(in, t); {
	case declaration == nil:
		return types.ExprString(t)
	case to == inward:
		return inner + home.name + "." + declaration.Name.Name
	case home == f.own:
		return declaration.Name.Name
	default:
		return home.name + "." + declaration.Name.Name
	}
}

// convert returns the expression that turns a value into its twin.
func (f *facade) convert(in *source, t ast.Expr, value string, to direction) string {
	switch t := t.(type) {
	case *ast.Ellipsis:
		return f.convert(in, &ast.ArrayType{Elt: t.Elt}, value, to) + "..."
	case *ast.ArrayType:
		return f.convertSlice(in, t, value, to)
	}
	switch home, declaration := f.twin(in, t); {
	case isPointer(t) && to == inward:
		return fmt.Sprintf("%sdatatype.PointerAt(%[1]sdatatype.Address(%s))", inner, value)
	case isPointer(t):
		return fmt.Sprintf("%s(%sdatatype.AddressOf(%s))", f.spell(in, t, to), inner, value)
	case declaration != nil && isRecord(declaration):
		return f.convertRecord(home, declaration, value, to)
	case f.spell(in, t, inward) != f.spell(in, t, outward):
		return fmt.Sprintf("(%s)(%s)", f.spell(in, t, to), value)
	}
	return value
}

func (to direction) opposite() direction {
	if to == inward {
		return outward
	}
	return inward
}

func (f *facade) convertSlice(in *source, t *ast.ArrayType, value string, to direction) string {
	element := f.convert(in, t.Elt, "element", to)
	if element == "element" {
		return value
	}
	name := string(to) + typeName(t.Elt) + "s"
	f.conversions[name] = fmt.Sprintf("func %s(list %s) (twins %s) {\nfor _, element := range list {\ntwins = append(twins, %s)\n}\nreturn twins\n}",
		name, f.spell(in, t, to.opposite()), f.spell(in, t, to), element)
	return name + "(" + value + ")"
}

func (f *facade) convertRecord(home *source, t *ast.TypeSpec, value string, to direction) string {
	var fields strings.Builder
	for _, field := range exportedFields(t) {
		for _, name := range namesOf(field) {
			fmt.Fprintf(&fields, "%s: %s,\n", name, f.convert(home, field.Type, "v."+name, to))
		}
	}
	name := string(to) + t.Name.Name
	f.conversions[name] = fmt.Sprintf("func %s(v %s) %s {\nreturn %[3]s{\n%s}\n}", name, f.spell(home, t.Name, to.opposite()), f.spell(home, t.Name, to), &fields)
	return name + "(" + value + ")"
}
