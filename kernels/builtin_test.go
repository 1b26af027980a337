package kernels_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/builtin"
	"github.com/go-cugl/cugl/internal/builtin/move"
	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/driver"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/standin"
)

func entries(ptx string) (names []string) {
	for _, k := range compile.PTXSignatures(ptx) {
		names = append(names, k.Name)
	}
	return names
}

// variable matches what outlives a launch. The one exception is the constant table of sinf and cosf.
var variable = regexp.MustCompile(`(?m)^\s*(\.\w+ )?\.(global|const) .*`)

func TestEachBuiltinKernelStandsAlone(t *testing.T) {
	modules := []*builtin.Module{move.Module}
	for _, path := range Must(filepath.Glob("builtin/*/*.cu.ptx")) {
		modules = append(modules, &builtin.Module{Artefact: string(Must(os.ReadFile(path)))})
	}
	for _, m := range modules {
		a := Must(m.Parsed())
		Subtest(t, a.Source.Name, func(t *testing.T) {
			t.Parallel()
			for _, k := range a.Kernels {
				code := Must(m.Cut(k.Name)).Code
				Equal(t, entries(string(code)), []string{k.Name})
				for _, line := range variable.FindAllString(string(code), -1) {
					if !strings.Contains(line, " __cudart_i2opi_f[") {
						t.Errorf("%s has its own copy of a variable, which other kernels would not see: %s", k.Name, line)
					}
				}
				assemble(t, code)
			}
		})
	}
}

func TestCardCompilesOnlyTheBuiltinKernelsThatAreUsed(t *testing.T) {
	machine(90, 13000).Run(t, "each once", func(t *testing.T) {
		d := (*core.Device)(Must(cudamem.Open(cudamem.Options{Name: "cuda"})))
		var loaders sync.WaitGroup
		for range 4 {
			loaders.Go(func() {
				if _, err := d.Builtin(move.Module, "pour"); err != nil {
					t.Error(err)
				}
			})
		}
		loaders.Wait()
		Equal(t, entries(standin.Loaded(t)), []string{"pour"})
		Check(t, Err(d.Builtin(move.Module, "move")))
		Refused(t, Err(d.Builtin(move.Module, "absent")), driver.ErrNotFound, "absent")
		Equal(t, entries(standin.Loaded(t)), []string{"pour", "move"})
	})
}
