package compile

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// maxFlattened bounds what nested includes can expand to.
const maxFlattened = 64 << 20

var (
	pragmaOnce   = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b`)
	includeGuard = regexp.MustCompile(`^\s*#\s*ifndef\s+(\w+)\s+#\s*define\s+(\w+)`)
	conditional  = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(if|el|endif)`)
)

// flattener writes a guarded file only where the preprocessor may not have seen
// it yet. Headers that include each other would otherwise grow exponentially.
type flattener struct {
	Source
	out  strings.Builder
	seen []string // the guarded files that the branches now open have included
}

// Flatten joins the defines and files into one text whose #line marks keep their names.
func (s Source) Flatten() (string, error) {
	f := flattener{Source: s}
	f.out.WriteString(s.Options.directives())
	for i, name := range append([]string{s.Name}, s.Options.Link...) {
		if _, found := s.Files[name]; !found {
			return "", fmt.Errorf("%s, which is linked: %w", name, fs.ErrNotExist)
		} else if i == 0 || name != s.Name {
			f.write([]string{name})
		}
	}
	if f.out.Len() > maxFlattened {
		return "", fmt.Errorf("%w: %s and its includes pass %d MiB", ErrCompile, s.Name, maxFlattened>>20)
	}
	return f.out.String(), nil
}

// write adds the last file of stack, which the others are including.
func (f *flattener) write(stack []string) {
	name := stack[len(stack)-1]
	bare := blankComments(f.Files[name])
	once, guarded := pragmaOnce.MatchString(bare), f.isGuarded(bare)
	if once || guarded {
		f.seen = append(f.seen, name)
	}
	if once {
		fmt.Fprintf(&f.out, "#ifndef CUGL_ONCE_%x\n#define CUGL_ONCE_%[1]x\n", name)
		defer f.out.WriteString("#endif\n")
	}
	fmt.Fprintf(&f.out, "#line 1 %q\n", name)
	var branches []int // how much had been seen as each began
	lines := strings.Split(f.Files[name], "\n")
	for i, code := range strings.Split(bare, "\n") {
		if f.out.Len() > maxFlattened {
			return
		}
		if m := includeLine.FindStringSubmatch(code); m != nil {
			if included, known := f.included(name, m); known {
				if !slices.Contains(stack, included) && !slices.Contains(f.seen, included) {
					f.write(append(stack, included))
				}
				fmt.Fprintf(&f.out, "#line %d %q\n", i+1, name)
				lines[i] = lines[i][len(m[0]):]
			}
		} else if m := conditional.FindStringSubmatch(code); m != nil {
			branches = f.branch(branches, m[1], guarded)
		} else if directive := pragmaOnce.FindString(code); directive != "" {
			lines[i] = lines[i][len(directive):]
		}
		f.out.WriteString(lines[i] + "\n")
	}
}

// branch forgets, as a branch other than the file's guard ends, what it included.
func (f *flattener) branch(open []int, directive string, guarded bool) []int {
	last := len(open) - 1
	if directive == "if" {
		return append(open, len(f.seen))
	}
	if last > 0 || last == 0 && !guarded {
		f.seen = f.seen[:open[last]]
	}
	if directive == "endif" && last >= 0 {
		return open[:last]
	}
	return open
}

// isGuarded reports whether all of a file is under one #ifndef whose macro it defines for good.
func (f *flattener) isGuarded(bare string) bool {
	m := includeGuard.FindStringSubmatch(bare)
	if m == nil || m[1] != m[2] {
		return false
	}
	undefined := regexp.MustCompile(`#\s*undef\s+` + m[1] + `\b`)
	for _, text := range f.Files {
		if strings.Contains(text, m[1]) && undefined.MatchString(text) {
			return false
		}
	}
	depth := 0
	for _, at := range conditional.FindAllStringSubmatchIndex(bare, -1) {
		switch directive := bare[at[2]:at[3]]; {
		case directive == "if":
			depth++
		case depth == 1:
			return directive == "endif" && strings.TrimSpace(bare[at[1]:]) == ""
		case directive == "endif":
			depth--
		}
	}
	return false
}
