package main

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// exported turns a C name into CamelCase.
func exported(name string) string {
	var camel strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		if word != "" {
			camel.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return camel.String()
}

// local is a C name as a Go variable that hides nothing which a launcher uses.
func local(name string) string {
	name = exported(name)
	name = strings.ToLower(name[:1]) + name[1:]
	if token.IsKeyword(name) || slices.Contains([]string{"stream", "grid", "unsafe"}, name) {
		return name + "Arg"
	}
	return name
}

// imports are in groups, by what shows that a file uses each.
var imports = [][][2]string{
	{{"unsafe.", "unsafe"}},
	{{"mgl32.", "github.com/go-gl/mathgl/mgl32"}},
	{
		{"builtin.", "github.com/go-cugl/cugl/internal/builtin"},
		{"core.", "github.com/go-cugl/cugl/internal/core"},
		{"= wide.", "github.com/go-cugl/cugl/internal/wide"},
		{"= labels.", "github.com/go-cugl/cugl/kernels/builtin/labels"},
		{"= mix.", "github.com/go-cugl/cugl/kernels/builtin/mix"},
		{"= parts.", "github.com/go-cugl/cugl/kernels/builtin/parts"},
		{"= raycast.", "github.com/go-cugl/cugl/kernels/builtin/raycast"},
	},
}

func (m *module) goFile(name string, withLaunchers bool) string {
	var body, head strings.Builder
	if len(m.constants) > 0 {
		fmt.Fprintf(&body, "\n// The constants of %s.cu and its headers.\nconst (\n", name)
		for _, c := range m.constants {
			fmt.Fprintf(&body, "%s = %s\n", exported(c.name), c.value)
		}
		body.WriteString(")\n")
	}
	for _, s := range m.structs {
		s.writeType(&body, name)
	}
	if withLaunchers {
		for _, k := range m.kernels {
			k.writeLauncher(&body)
		}
		for _, k := range m.kernels {
			k.writeDeclaration(&body)
		}
	}
	if len(m.structs) > 0 {
		body.WriteString("\n// These compile only while each size and offset is that of the C++.\nvar (\n")
		for _, s := range m.structs {
			s.writeChecks(&body)
		}
		body.WriteString(")\n")
	}

	fmt.Fprintf(&head, "%spackage %s\n\nimport (", title, name)
	for _, group := range imports {
		head.WriteString("\n")
		for _, pair := range group {
			if strings.Contains(body.String(), pair[0]) {
				fmt.Fprintf(&head, "%q\n", pair[1])
			}
		}
	}
	return head.String() + ")\n" + body.String()
}

func (s structure) writeType(w *strings.Builder, module string) {
	fmt.Fprintf(w, "\n// %s is struct %s.\ntype %[1]s ", exported(s.name), s.name)
	if alias, found := aliases[s.name]; found && !strings.HasPrefix(alias.goType, module+".") {
		fmt.Fprintf(w, "= %s\n", alias.goType)
		return
	}
	w.WriteString("struct {\n")
	var end int64
	padTo := func(offset int64) {
		if offset > end {
			fmt.Fprintf(w, "_ [%d]byte\n", offset-end)
		}
	}
	for _, f := range s.fields {
		padTo(f.offset)
		fmt.Fprintf(w, "%s %s\n", exported(f.name), f.goType)
		end = f.offset + f.size
	}
	padTo(s.size)
	w.WriteString("}\n")
}

func (s structure) writeChecks(w *strings.Builder) {
	check := func(want int64, function, selector string) {
		fmt.Fprintf(w, "_ [%d]byte = [unsafe.%s(%s{}%s)]byte{}\n", want, function, exported(s.name), selector)
	}
	check(s.size, "Sizeof", "")
	if alias, found := aliases[s.name]; found && !alias.hasFields {
		return
	}
	for _, f := range s.fields {
		check(f.offset, "Offsetof", "."+exported(f.name))
		check(f.size, "Sizeof", "."+exported(f.name))
	}
}

func (k kernel) variable() string { return "kernel" + exported(k.name) }

func (k kernel) writeLauncher(w *strings.Builder) {
	var params, args string
	var optionals []string
	for _, p := range k.params {
		params += fmt.Sprintf("%s %s,\n", local(p.Name), p.goType)
		args += fmt.Sprintf("unsafe.Pointer(&%s),\n", local(p.Name))
		if p.Optional {
			optionals = append(optionals, local(p.Name))
		}
	}
	fmt.Fprintf(w, "\n// %s queues the kernel %s.\n", exported(k.name), k.name)
	if optionals != nil {
		fmt.Fprintf(w, "// A zero value passes null for: %s.\n", strings.Join(optionals, ", "))
	}
	fmt.Fprintf(w, "func %s(stream *core.Stream, grid core.Grid,\n%s) error {\nreturn stream.LaunchDeclared(%s, grid,\n%s)\n}\n",
		exported(k.name), params, k.variable(), args)
}

func (k kernel) writeDeclaration(w *strings.Builder) {
	fmt.Fprintf(w, "\nvar %s = Module.Declare(%q, []builtin.Param{\n", k.variable(), k.name)
	for _, p := range k.params {
		fmt.Fprintf(w, "{Name: %q, Type: %q, Size: %d", p.Name, p.Type, p.Size)
		if p.Optional {
			w.WriteString(", Optional: true")
		}
		w.WriteString("},\n")
	}
	w.WriteString("})\n")
}

// staticAsserts hold the C++ to the layouts that the Go was written for.
func (m *module) staticAsserts() string {
	var w strings.Builder
	for _, s := range m.structs {
		fmt.Fprintf(&w, "\nstatic_assert(sizeof(%s) == %d);\n", s.name, s.size)
		for _, f := range s.fields {
			fmt.Fprintf(&w, "static_assert(offsetof(%s, %s) == %d && sizeof(%[1]s::%[2]s) == %[4]d);\n", s.name, f.name, f.offset, f.size)
		}
	}
	return w.String()
}
