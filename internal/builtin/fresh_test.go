package builtin_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/compile"
	. "github.com/go-cugl/cugl/internal/testkit/devicetest"
)

const root = "../.."

func needSources(t *testing.T) {
	if _, err := os.Stat("move/move.cu"); err != nil {
		t.Skip("the sources are absent:", err)
	}
}

func TestEveryArtefactIsFresh(t *testing.T) {
	needSources(t)
	found := 0
	Check(t, fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != "." && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".cu"+compile.Suffix) {
			found++
			Subtest(t, path, func(t *testing.T) {
				path := filepath.Join(root, path)
				built, err := compile.ParseArtefact(compile.Text(Must(os.ReadFile(path))))
				Check(t, err)
				source := Must(built.Source.Options.Read(compile.Beside(path), strings.TrimSuffix(filepath.Base(path), compile.Suffix)))
				Check(t, built.CheckFresh(source))
				if len(source.Files) != len(built.Source.Files) {
					t.Error("it was built with an include that no longer exists")
				}
			})
		}
		return err
	}))
	if found == 0 {
		t.Error("found no artefacts")
	}
}
