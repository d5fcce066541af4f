package mpi

import (
	"reflect"
	"strings"
	"sync"

	"mpigo/internal/datatype"
	"mpigo/internal/mpierr"
)

// Located is a value and where it came from, for reduce.MinLoc and reduce.MaxLoc.
// Located[float64] is C's MPI_DOUBLE_INT, and so on.
type Located[T any] struct {
	Value T
	Index int32
}

var basicTypes = [reflect.UnsafePointer + 1]*datatype.Type{
	reflect.Bool: datatype.Bool, reflect.Int: datatype.Int64, reflect.Uint: datatype.Uint64, reflect.Uintptr: datatype.Uint64,
	reflect.Int8: datatype.Int8, reflect.Int16: datatype.Int16, reflect.Int32: datatype.Int32, reflect.Int64: datatype.Int64,
	reflect.Uint8: datatype.Uint8, reflect.Uint16: datatype.Uint16, reflect.Uint32: datatype.Uint32, reflect.Uint64: datatype.Uint64,
	reflect.Float32: datatype.Float, reflect.Float64: datatype.Double,
	reflect.Complex64: datatype.FloatComplex, reflect.Complex128: datatype.DoubleComplex,
}

// derivedTypes maps a reflect.Type to its datatype. Both are constants, so all processes share it.
var derivedTypes sync.Map

// TypeOf returns the committed datatype of T, which may be a number, a bool, or an array or a
// struct of such types. Padding and fields named _ are left out. A type that holds a pointer,
// string, slice, map, channel, function or interface is refused.
func TypeOf[T any]() (*datatype.Type, error) {
	goType := reflect.TypeFor[T]()
	if t := basicTypes[goType.Kind()]; t != nil {
		return t, nil
	}
	if t, ok := derivedTypes.Load(goType); ok {
		return t.(*datatype.Type), nil
	}
	t, err := deriveType(goType, goType.String())
	if err != nil {
		return nil, err
	}
	t.Commit()
	first, _ := derivedTypes.LoadOrStore(goType, t)
	return first.(*datatype.Type), nil
}

// deriveType describes the part of a type that path leads to.
func deriveType(goType reflect.Type, path string) (*datatype.Type, error) {
	switch kind := goType.Kind(); {
	case basicTypes[kind] != nil:
		return basicTypes[kind], nil
	case kind == reflect.Array:
		element, err := deriveType(goType.Elem(), path+"[i]")
		if err != nil {
			return nil, err
		}
		return datatype.Contiguous(goType.Len(), element)
	case kind == reflect.Struct:
		return deriveStruct(goType, path)
	}
	return nil, mpierr.Type.New("%s cannot leave this process: a %v refers to other memory; use numbers, bools, and arrays and structs of them", path, goType)
}

func deriveStruct(goType reflect.Type, path string) (*datatype.Type, error) {
	var lengths, offsets []int
	var types []*datatype.Type
	for i := range goType.NumField() {
		field := goType.Field(i)
		t, err := deriveType(field.Type, path+"."+field.Name)
		if err != nil {
			return nil, err
		}
		if field.Name != "_" {
			lengths, offsets, types = append(lengths, 1), append(offsets, int(field.Offset)), append(types, t)
		}
	}
	if goType.PkgPath() == reflect.TypeFor[Comm]().PkgPath() && strings.HasPrefix(goType.Name(), "Located[") {
		if pair := datatype.ValueIndex(types[0], datatype.Int); pair != nil {
			return pair, nil
		}
	}
	fields, err := datatype.Struct(lengths, offsets, types)
	if err != nil {
		return nil, err
	}
	return datatype.Resized(fields, 0, int(goType.Size()))
}

// Count returns how many values of type T a status stands for, or Undefined if that is no whole number.
func Count[T any](s Status) int {
	t, err := TypeOf[T]()
	if err != nil {
		return Undefined
	}
	return s.Count(t)
}
