package main

import (
	"go/ast"
	"slices"
	"strconv"
	"strings"
)

// A variable is a receiver, a parameter or a result.
type variable struct {
	name string
	typ  ast.Expr
}

func variablesOf(list *ast.FieldList) (variables []variable) {
	for i := 0; list != nil && i < len(list.List); i++ {
		field := list.List[i]
		if field.Names == nil {
			variables = append(variables, variable{"", field.Type})
		}
		for _, name := range namesOf(field) {
			variables = append(variables, variable{name, field.Type})
		}
	}
	return variables
}

// declare spells a list as the source groups it.
func (f *facade) declare(list *ast.FieldList) string {
	var fields []string
	for i := 0; list != nil && i < len(list.List); i++ {
		field := list.List[i]
		fields = append(fields, strings.Join(namesOf(field), ", ")+" "+f.spell(f.own, field.Type, outward))
	}
	return strings.Join(fields, ", ")
}

func (f *facade) function(e entry, d *ast.FuncDecl) {
	callee, receiver, typeParameters := inner+f.own.name+"."+e.name, "", ""
	inputs := variablesOf(d.Type.Params)
	var arguments []string
	for _, v := range inputs {
		arguments = append(arguments, f.convert(f.own, v.typ, v.name, inward))
	}
	if d.Recv != nil {
		self := variablesOf(d.Recv)[0]
		callee, receiver = f.convert(f.own, self.typ, self.name, inward)+"."+e.name, "("+f.declare(d.Recv)+") "
		inputs = slices.Insert(inputs, 0, self)
	}
	if d.Type.TypeParams != nil {
		callee, typeParameters = callee+"[T]", "[T any]"
	}
	f.comment(d.Doc)
	f.line("func %s%s%s(%s) (%s) {", receiver, e.name, typeParameters, f.declare(d.Type.Params), f.declare(d.Type.Results))
	results := variablesOf(d.Type.Results)
	if !e.unlocked {
		f.passGate(e, inputs, results)
	}
	f.returnResults(callee+"("+strings.Join(arguments, ", ")+")", results)
	f.line("}")
}

// passGate uses the process of the first input that has one.
func (f *facade) passGate(e entry, inputs, results []variable) {
	i := slices.IndexFunc(inputs, func(v variable) bool { return slices.Contains(gated, typeName(v.typ)) })
	if i < 0 {
		f.passGateOfRequests(inputs)
		return
	}
	object := f.convert(f.own, inputs[i].typ, inputs[i].name, inward)
	process := object + ".Process()"
	if typeName(inputs[i].typ) == "Process" {
		process = object
	}
	f.line("defer %s.BeginCall().End()", process)
	if !e.collective {
		return
	}
	var zeros []string
	for _, v := range results[:len(results)-1] {
		zeros = append(zeros, "*new("+f.spell(f.own, v.typ, outward)+"), ")
	}
	f.line("turn, refusal := %s.BeginCollective(%s)", process, object)
	f.line("if refusal != nil {\nreturn %srefusal\n}\ndefer turn.End()", strings.Join(zeros, ""))
}

func (f *facade) passGateOfRequests(inputs []variable) {
	for _, v := range inputs {
		if list, ok := v.typ.(*ast.Ellipsis); ok && typeName(list.Elt) == "Request" {
			f.line("defer %smpi.ProcessOf(%s).BeginCall().End()", inner, f.convert(f.own, v.typ, v.name, inward))
		}
	}
}

func (f *facade) returnResults(call string, results []variable) {
	var names, converted []string
	for i, v := range results {
		names = append(names, "r"+strconv.Itoa(i))
		converted = append(converted, f.convert(f.own, v.typ, names[i], outward))
	}
	switch {
	case results == nil:
		f.line("%s", call)
	case slices.Equal(names, converted):
		f.line("return %s", call)
	default:
		f.line("%s := %s\nreturn %s", strings.Join(names, ", "), call, strings.Join(converted, ", "))
	}
}
