package builtin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/driver"
)

// Parsed is the module's artefact. Callers share it, and must not change it.
func (m *Module) Parsed() (compile.Artefact, error) {
	m.once.Do(func() { m.parsed, m.err = compile.ParseArtefact(compile.Text([]byte(m.Artefact))) })
	return m.parsed, m.err
}

// Cut is the module's PTX with only the named kernel, since a driver compiles all that it is given.
// Each cut has its own copy of the variables, so built-in kernels cannot share state through one.
func (m *Module) Cut(name string) (compile.Compiled, error) {
	a, err := m.Parsed()
	if err != nil {
		return compile.Compiled{}, err
	}
	i := slices.IndexFunc(a.Kernels, func(k compile.Signature) bool { return k.Name == name })
	if i < 0 {
		return compile.Compiled{}, fmt.Errorf("%w: %s has no kernel %s", driver.ErrNotFound, a.Source.Name, name)
	}
	return compile.Compiled{Code: withoutUnusedVariables(withOnlyEntry(a.PTX, a.Kernels[i].Entry)), Kernels: a.Kernels[i : i+1]}, nil
}

// withOnlyEntry relies on NVRTC's layout, in which only a function's last brace starts a line.
func withOnlyEntry(ptx, entry string) string {
	const start, end = "\n.visible .entry ", "\n}"
	var kept strings.Builder
	for {
		between, rest, found := strings.Cut(ptx, start)
		kept.WriteString(between)
		if !found {
			return kept.String()
		}
		var kernel string
		if kernel, ptx, _ = strings.Cut(rest, end); strings.HasPrefix(kernel, entry+"(") {
			kept.WriteString(start + kernel + end)
		}
	}
}

// withoutUnusedVariables drops the constants that NVRTC declares although it has folded them.
func withoutUnusedVariables(ptx string) []byte {
	kept := make([]byte, 0, len(ptx))
	for line := range strings.Lines(ptx) {
		if strings.HasPrefix(line, ".global ") {
			declared := strings.Fields(line[:strings.IndexAny(line, "[=;")])
			if strings.Count(ptx, declared[len(declared)-1]) == 1 {
				continue
			}
		}
		kept = append(kept, line...)
	}
	return kept
}
