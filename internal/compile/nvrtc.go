package compile

import (
	"fmt"
	"os"
	"path/filepath"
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
	t, err := choose(source, card)
	if err != nil {
		return Compiled{}, err
	}
	key := []any{source, t.release, t.name(), t.headers, t.headersRelease, nvrtcHeaders(false), cubHeader}
	return cachedValue(key, func() (Compiled, error) { return t.compile(source) })
}

// compile takes the toolkit's headers where they are installed. A source that was
// written for their stand-ins may not compile with them, and then gets those.
func (t target) compile(source Source) (out Compiled, err error) {
	withToolkit := t.headers != nil && source.includesAny(toolkitHeader.MatchString)
	out, err = t.compileWith(source, withToolkit)
	switch {
	case err == nil || source.includesAny(needsToolkit):
	case withToolkit:
		if plain, failure := t.compileWith(source, false); failure == nil {
			return plain, nil
		}
	case source.includesAny(toolkitHeader.MatchString):
		err = fmt.Errorf("%w\ncugl's stand-ins for the toolkit's headers were used; if the source needs more of them, %s", err, t.headerAdvice())
	}
	return out, source.advise(err)
}

func (n *nvrtc) headerAdvice() string {
	return fmt.Sprintf("install the CUDA %v toolkit, or conda-forge's cuda-cudart-dev, cuda-crt-dev_linux-64, cuda-cccl and libcurand-dev "+
		"beside NVRTC %[1]v; set CUDA_HOME if they are elsewhere", n.release)
}

// lacks is for Source.forDevice.
func (n *nvrtc) lacks(header string) string {
	for _, folder := range n.headers {
		if _, err := os.Stat(filepath.Join(folder, header)); err == nil {
			return ""
		}
	}
	if !needsToolkit(header) {
		return ""
	}
	return "is not installed: " + n.headerAdvice() + ", or load an artefact that cuglgen made where they are"
}

// compileWith takes unmarked functions and variables as the device's, as the CPU device
// does. It asks for that only if it must, since every constant then becomes a variable.
func (t target) compileWith(source Source, withToolkit bool) (Compiled, error) {
	out, err := t.run(source, withToolkit)
	if err != nil && strings.Contains(err.Error(), "-default-device") {
		return t.run(source, withToolkit, "-default-device")
	}
	return out, err
}

func (t target) run(source Source, withToolkit bool, more ...string) (Compiled, error) {
	n := t.nvrtc
	text, err := source.forDevice(n.lacks).Flatten()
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
	for name, content := range nvrtcHeaders(withToolkit) {
		names, contents = append(names, name), append(contents, content)
	}
	var program uintptr
	if code := n.call("nvrtcCreateProgram", dl.Ref(&program), dl.String(withOwnHeaders(text, withToolkit)), dl.String(source.Name),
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
	flags = append(flags, more...)
	if withToolkit {
		const macroRedefined = "47" // libcu++ has the limits again
		flags = append(flags, "--diag-suppress="+macroRedefined)
		for _, folder := range n.headers {
			flags = append(flags, "--include-path="+folder)
		}
	}
	if n.call("nvrtcCompileProgram", dl.Int(program), dl.Int(len(flags)), cStrings(flags...)) != 0 {
		log := report("ProgramLog")
		if m := unresolvedFunction.FindStringSubmatch(log); m != nil {
			return Compiled{}, source.neverDefined(declarationOf(m[1]))
		}
		return Compiled{}, compileError(log)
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
	if function := undefinedFunction(ptx); function != "" {
		return Compiled{}, source.neverDefined(function)
	}
	if withToolkit {
		ptx = withoutUnusedTables(ptx, text)
	}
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
