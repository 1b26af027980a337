package compile

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/dl"
)

func (n *nvrtc) call(name string, args ...dl.Arg) int {
	return dl.Call(n.library.Symbol(name), args...)
}

// Compiled is PTX or a cubin, with its kernels.
type Compiled struct {
	Code    []byte
	Kernels []Signature
}

// ForCard compiles source for one card, or finds it in the cache.
func ForCard(source Source, card Card) (Compiled, error) {
	t, err := choose(card)
	if err != nil {
		return Compiled{}, err
	}
	return cachedValue([]any{source, t.release, t.name(), nvrtcHeaders()}, func() (Compiled, error) { return t.compile(source) })
}

func (t target) compile(source Source) (Compiled, error) {
	n := t.nvrtc
	text, err := source.Flatten()
	if err != nil {
		return Compiled{}, err
	}

	var pinner runtime.Pinner
	defer pinner.Unpin()
	cStrings := func(list ...string) dl.Arg {
		pointers := make([]*byte, len(list))
		for i, s := range list {
			pointers[i] = &append([]byte(s), 0)[0]
			pinner.Pin(pointers[i])
		}
		return dl.Pinned(&pinner, &pointers[0])
	}
	var names, contents []string
	for name, content := range nvrtcHeaders() {
		names, contents = append(names, name), append(contents, content)
	}
	var program uintptr
	if code := n.call("nvrtcCreateProgram", dl.Ref(&program), dl.String(text), dl.String(source.Name),
		dl.Int(len(names)), cStrings(contents...), cStrings(names...)); code != 0 {
		return Compiled{}, fmt.Errorf("%w: nvrtcCreateProgram: error %d", ErrCompile, code)
	}
	defer n.call("nvrtcDestroyProgram", dl.Ref(&program))

	output := func(what string) []byte {
		size := 0
		n.call("nvrtcGet"+what+"Size", dl.Int(program), dl.Ref(&size))
		data := make([]byte, size+1)
		n.call("nvrtcGet"+what, dl.Int(program), dl.Ref(&data[0]))
		return data[:size]
	}
	report := func(what string) string { return strings.TrimRight(string(output(what)), "\x00\n") + "\n" }
	for _, name := range source.Instances {
		n.call("nvrtcAddNameExpression", dl.Int(program), dl.String(name))
	}
	flags := append(source.Options.nvrtcFlags(), "--gpu-architecture="+t.name())
	if n.call("nvrtcCompileProgram", dl.Int(program), dl.Int(len(flags)), cStrings(flags...)) != 0 {
		return Compiled{}, compileError(report("ProgramLog"))
	}
	entries := make([]string, len(source.Instances))
	for i, name := range source.Instances {
		var entry *byte
		if code := n.call("nvrtcGetLoweredName", dl.Int(program), dl.String(name), dl.Ref(&entry)); code != 0 {
			return Compiled{}, fmt.Errorf("%w: nvrtcGetLoweredName of %s: error %d", ErrCompile, name, code)
		}
		entries[i] = dl.GoString(entry)
	}
	ptx := report("PTX")
	out := Compiled{[]byte(ptx), nameKernels(PTXSignatures(ptx), scan(text), source.Instances, entries)}
	if t.cubin {
		out.Code = output("CUBIN")
	}
	return out, nil
}

// nameKernels annotates compiled kernels, and lists an instance under each name that it was asked by.
func nameKernels(compiled []Signature, declared scanned, instances, entries []string) (named []Signature) {
	Annotate(compiled, declared.kernels)
	for _, k := range compiled {
		if name := k.FullName(); strings.HasSuffix(name, ">") {
			k.Name = name
			annotateInstance(&k, declarationOf(k.Entry), declared.templates)
		}
		if !slices.Contains(entries, k.Entry) {
			named = append(named, k)
		}
		for i, entry := range entries {
			if entry == k.Entry {
				k.Name = instances[i]
				named = append(named, k)
			}
		}
	}
	return named
}
