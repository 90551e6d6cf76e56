package main

import (
	"bytes"
	"fmt"
	"strings"
)

// The two files that the command writes.
var assembly, stubs bytes.Buffer

// frame holds the operand for each parameter of the current kernel, and for its
// result, which is called ret.
var frame map[string]string

// emit writes an instruction, with its operands in Go's order: destination last.
func emit(format string, operands ...any) {
	fmt.Fprintf(&assembly, "\t"+format+"\n", operands...)
}

// function writes the kernel for the portable twin nameGo. In the signature, T
// stands for the element type; see command dispatch for the rest. The stub's
// comment ends with what the kernel needs of its arguments, if anything.
func (p precision) function(name, signature, needs string, body func()) {
	p.functionNamed(fmt.Sprintf("%sF%dNEON", name, 8*p.size), name, signature, needs, body)
}

func (p precision) functionNamed(stub, name, signature, needs string, body func()) {
	signature = strings.NewReplacer("*T", "*"+p.name, " T", " "+p.name).Replace(signature)
	if needs != "" {
		needs = ", for " + needs
	}
	fmt.Fprintf(&stubs, "\n// %s is %sGo%s.\n//\n//go:noescape\nfunc %[1]s%[4]s\n", stub, name, needs, signature)
	fmt.Fprintf(&assembly, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", stub, signature, layOut(signature))
	labels = 0
	scope(body)
	emit("RET")
}

// layOut fills frame from a signature, and returns the size of the arguments.
func layOut(signature string) (size int) {
	frame = map[string]string{}
	place := func(name, kind string, alignment int) {
		size = (size + alignment - 1) / alignment * alignment
		frame[name] = fmt.Sprintf("%s+%d(FP)", name, size)
		size += sizeOf(kind)
	}
	parameters, result, _ := strings.Cut(signature[1:], ")")
	var names []string
	for parameter := range strings.SplitSeq(parameters, ", ") {
		name, kind, typed := strings.Cut(parameter, " ")
		if names = append(names, name); typed {
			for _, name := range names {
				place(name, kind, sizeOf(kind))
			}
			names = nil
		}
	}
	if result != "" {
		place("ret", result[1:], 8)
	}
	return size
}

func sizeOf(kind string) int {
	switch kind {
	case "bool":
		return 1
	case "float32":
		return 4
	}
	return 8
}

// arg loads a pointer or an integer.
func arg(name string) register {
	r := newRegister()
	emit("MOVD %s, %v", frame[name], r)
	return r
}

// boolArg loads 0 or 1.
func boolArg(name string) register {
	r := newRegister()
	emit("MOVBU %s, %v", frame[name], r)
	return r
}

// strideArg loads a number of elements, as bytes.
func (p precision) strideArg(name string) register {
	r := arg(name)
	emit("LSL $%d, %v", log2(p.size), r)
	return r
}

// splatArg loads a float into every element of a vector.
func (p precision) splatArg(name string) vector { return p.splat(frame[name]) }
