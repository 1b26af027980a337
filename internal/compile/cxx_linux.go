package compile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/driver/cpu"
	"github.com/go-cugl/cugl/internal/driver/cpu/include"
)

var (
	cxxLanguage = []string{"-x", "c++", "-std=gnu++17", "-I.", "-w", "-DCUGL_LOADED"}
	// -Bsymbolic keeps a kernel's variables from resolving to the C library's, and
	// -z defs makes a function that is never defined a compile error.
	cxxLibrary = []string{
		"-O2", "-shared", "-fPIC", "-fno-exceptions", "-fno-math-errno", "-fno-strict-aliasing",
		"-Wl,-Bsymbolic,-z,defs,--version-script=" + linkerScript,
	}

	// An unsized shared array becomes a pointer into the launch's shared memory.
	dynamicShared = regexp.MustCompile(
		`(?:extern\s+(volatile\s+)?__shared__|(volatile\s+)?(?:extern\s+__shared__|__shared__\s+extern))\s+(?:__align__\s*\([^;]*?\)\s+)?([^;\[]*?)\b(\w+)\s*\[\s*\]((?:\s*\[[^\];]+\])*)\s*;`)
	// An explicit instantiation cannot be inline, which __global__ is here.
	instantiation = regexp.MustCompile(`\b(template[\s\\]+(?:void\s+)?)__global__`)
	lineMark      = regexp.MustCompile(`(?m)^# \d+ "([^"\n]*)".*\n`)

	undefinedSymbol = regexp.MustCompile("undefined reference to `(.*)'")
)

// Unit is a source made ready for a C++ compiler. The translation unit is
// Defines, an include of cugl_cpu.h, Body, then a cugl_kernel array of Table.
type Unit struct {
	Defines, Body, Table string
	Flags                []string // for the compiler, after the usual ones
	Kernels              []Signature
}

// Translate runs the preprocessor to find the kernels that the CPU will see.
func Translate(source Source) (u Unit, err error) {
	text, err := source.Flatten()
	if err != nil {
		return Unit{}, err
	}
	u.Body = dynamicShared.ReplaceAllStringFunc(text, func(declaration string) string {
		return dynamicShared.ReplaceAllString(declaration, "thread_local $1$2$3(*const $4)$5 = (decltype($4))cugl::dynamic_shared;") +
			strings.Repeat("\n", strings.Count(declaration, "\n"))
	})
	if u.Body != text {
		u.Defines = "#define CUGL_DYNAMIC_SHARED\n"
	}
	u.Body = wideTypedef.ReplaceAllString(u.Body, "$1$2")
	expanded, err := cxx("#define CUGL_SCAN\n#include <cugl_cpu.h>\n"+u.Body, "-E", source.Options.cxxStandard())
	if err != nil {
		return Unit{}, err
	}
	own := ownLines(expanded, source)
	u.equip(expanded, own)
	found := scan(own)
	u.Kernels = found.kernels
	for i, k := range u.Kernels {
		u.Table += fmt.Sprintf("    cugl::entry<%s>::describe(%[1]q),\n", k.Entry)
		for _, earlier := range u.Kernels[:i] {
			if earlier.Entry == k.Entry {
				return Unit{}, fmt.Errorf("%w: %s: two kernels are named %s", ErrCompile, source.Name, k.Name)
			}
		}
	}
	u.Body = instantiation.ReplaceAllString(u.Body, "$1")
	for _, name := range source.Instances {
		u.addInstance(name, "&"+name)
	}
	for _, expression := range found.explicit {
		u.addInstance("", expression)
	}
	u.Table += "    {},\n"
	return u, nil
}

// ownLines drops what system headers contributed to the preprocessor's output.
func ownLines(expanded string, source Source) string {
	var own strings.Builder
	pieces := lineMark.Split(expanded, -1)[1:]
	for i, mark := range lineMark.FindAllStringSubmatch(expanded, -1) {
		if _, found := source.Files[mark[1]]; found || strings.Contains(mark[1], `\`) {
			own.WriteString(pieces[i])
		}
	}
	return own.String()
}

// Library is a shared object for the CPU device.
type Library struct {
	Path    string
	Kernels []Signature
}

// ForCPU compiles source, or finds it in the cache.
func ForCPU(source Source) (lib Library, err error) {
	headers, err := cxxHeaders()
	if err != nil {
		return Library{}, err
	}
	defer func() { err = source.advise(err) }()
	prepared := source.forCPU(headers)
	u, err := cachedValue([]any{prepared, headers}, func() (Unit, error) { return Translate(prepared) })
	if err != nil {
		return Library{}, err
	}
	text := fmt.Sprintf("%s#include <cugl_cpu.h>\n%s#line 1 \"kernel table\"\nextern \"C\" const cugl_kernel %s[] = {\n%s};\n",
		u.Defines, u.Body, cpu.KernelTable, u.Table)
	flags := slices.Concat([]string{source.Options.cxxStandard()}, cxxLibrary, u.Flags)
	path, content, err := cached(".so", []any{text, headers, flags}, func(folder string) ([]byte, error) {
		path := filepath.Join(folder, "out.so")
		if _, err := cxx(text, append([]string{"-o", path}, flags...)...); err != nil {
			if m := undefinedSymbol.FindStringSubmatch(err.Error()); m != nil {
				err = source.neverDefined(m[1])
			}
			return nil, err
		}
		return os.ReadFile(path)
	})
	if err != nil {
		return Library{}, err
	}
	return Library{path, u.Kernels}, describeInstances(u.Kernels, content, source.templates())
}

// DebugObject compiles u and then more text to an object file, whose DWARF
// describes every type and constant. Without -O1 a constant has an address there, not a value.
func (u Unit) DebugObject(more, path string) error {
	_, err := cxx(u.Defines+"#include <cugl_cpu.h>\n"+u.Body+"#line 1 \"appended\"\n"+more,
		"-c", "-O1", "-gdwarf-4", "-fno-eliminate-unused-debug-types", "-o", path)
	return err
}

// linkerScript keeps a function's static and __shared__ variables to its module.
// GCC would make them one for all modules that have a kernel of that name.
const linkerScript = "statics.map"

func cxxHeaders() (map[string]string, error) {
	headers := toolkitHeaders()
	headers[linkerScript] = "{ local: _ZZ*; _ZGVZ*; };\n"
	names, err := fs.Glob(include.Files, "*.h")
	for _, name := range names {
		data, readErr := include.Files.ReadFile(name)
		headers[name], err = string(data), errors.Join(err, readErr)
	}
	return headers, err
}

// cxx runs the compiler on text, in a temporary folder that holds the headers.
func cxx(text string, flags ...string) (output string, err error) {
	command := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))
	if command[0], err = exec.LookPath(command[0]); err != nil {
		return "", fmt.Errorf("%w: the CPU device compiles kernels as C++; install g++ or set CXX: %w", ErrNoCompiler, err)
	}
	headers, err := cxxHeaders()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "cugl-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for name, content := range headers {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return "", err
		}
	}

	var log strings.Builder
	cmd := exec.Command(command[0], append(append(append(command[1:], cxxLanguage...), flags...), "-")...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(text), &log
	out, err := cmd.Output()
	if err != nil {
		return "", compileError(cmp.Or(log.String(), err.Error()))
	}
	return string(out), nil
}
