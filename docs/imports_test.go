package docs

import (
	"regexp"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/gltest"
)

const module = "github.com/go-cugl/cugl/"

// The rules are those of architecture.md.
func TestImportsPointDown(t *testing.T) {
	needSourceTree(t)
	gltest.NeedProgram(t, "go")
	dependOnSources(t)
	list := func(env []string, args ...string) []string {
		return strings.Split(strings.ReplaceAll(run(t, env, "go", append([]string{"list"}, args...)...), module, "/"), "\n")
	}
	packages := list(nil, "-f", `{{.ImportPath}} {{join .Deps " "}}`, module+"...")

	const public = `^/(assets|bench|cmd|cudamem|demos|interop|kernels|live|mesh|render|scene|shaders|viewer|volume)\b`
	for _, rule := range []struct{ packages, except, forbidden, why string }{
		{`^/(interop|scene|render|viewer/embedded|viewer/internal)\b`, `^/render/window`, `go-gl/glfw`, "links GLFW"},
		{`^/demos/embed$`, `^$`, `^/(viewer|render/window)$`, "gets GLFW through cugl"},
		{`^/(cudamem|kernels|live|volume|mesh)\b`, `^$`, `go-gl/(gl|glfw)/|^/internal/gl`, "links OpenGL"},
		{`^/(volume|mesh)\b`, `^$`, `^/internal/(core|driver/)`, "needs a device"},
		{`^/internal/`, `^/internal/testkit/`, public, "imports what lies above it"},
		{`^/`, `^/internal/testkit/|^/bench|test$`, `^/internal/testkit/`, "links a test kit"},
	} {
		covered, except, forbidden := regexp.MustCompile(rule.packages), regexp.MustCompile(rule.except), regexp.MustCompile(rule.forbidden)
		checked := 0
		for _, line := range packages {
			name, deps, _ := strings.Cut(line, " ")
			if !covered.MatchString(name) || except.MatchString(name) {
				continue
			}
			checked++
			for dep := range strings.FieldsSeq(deps) {
				if forbidden.MatchString(dep) {
					t.Errorf("%s %s: %s", name, rule.why, dep)
					break
				}
			}
		}
		if checked == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}

	// A demo shows what a user can write.
	for _, line := range list(nil, "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"demos/...") {
		if strings.Contains(line, "/internal/") || strings.Contains(line, "/kernels/builtin/") {
			t.Errorf("a demo imports what is not public: %s", line)
		}
	}
}

func TestReadersBuildWithoutCgo(t *testing.T) {
	needSourceTree(t)
	gltest.NeedProgram(t, "go")
	dependOnSources(t)
	run(t, []string{"CGO_ENABLED=0"}, "go", "build", module+"volume", module+"mesh")
}
