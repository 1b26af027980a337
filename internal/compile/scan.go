package compile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/driver"
)

// Signature describes a kernel. Source gives the parameters' names and types,
// compiled code their layouts; either may be missing.
type Signature struct {
	Name   string  `json:"name"`
	Entry  string  `json:"entry"` // the name that compiled code knows
	Params []Param `json:"params"`
}

// Param is one parameter of a kernel.
type Param struct {
	Name string `json:"name,omitempty"`
	Type string `json:"type,omitempty"`
	driver.Layout
}

var (
	directive = regexp.MustCompile(`(?m)^[ \t]*#(?:\\\n|[^\n])*`)
	token     = regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\w+|::|\S`)
)

// Scan finds the kernels that a source defines, templates aside. Entry is the
// name with its namespaces.
func Scan(source string) []Signature {
	tokens := token.FindAllString(directive.ReplaceAllString(blankComments(source), ""), -1)
	var kernels []Signature
	var scopes []string
	start := 0 // of the current declaration
	for i, t := range tokens {
		switch t {
		case "{":
			head := tokens[start:i]
			if k, ok := scanKernel(head); ok {
				k.Entry = strings.Join(scopes, "") + k.Name
				kernels = append(kernels, k)
			}
			scope := ""
			if len(head) > 1 && head[0] == "namespace" {
				scope = strings.Join(head[1:], "") + "::"
			}
			scopes = append(scopes, scope)
		case "}":
			scopes = scopes[:max(len(scopes)-1, 0)]
		case ";":
		default:
			continue
		}
		start = i + 1
	}
	return kernels
}

// scanKernel reads the tokens before a function's body.
func scanKernel(head []string) (Signature, bool) {
	if !slices.Contains(head, "__global__") || slices.Contains(head, "template") || head[len(head)-1] != ")" {
		return Signature{}, false
	}
	// The parameter list is the last bracket; attributes come before it.
	var params [][]string
	depth, end := 0, len(head)-1
	for i := end; i > 0; i-- {
		switch head[i] {
		case ")", ">", "]":
			depth++
		case "(", "<", "[":
			depth--
		}
		if depth == 0 || depth == 1 && head[i] == "," {
			params = slices.Insert(params, 0, head[i+1:end])
			end = i
		}
		if depth == 0 {
			k := Signature{Name: head[i-1]}
			for _, p := range params {
				if len(p) > 0 && !slices.Equal(p, []string{"void"}) {
					k.Params = append(k.Params, scanParam(p))
				}
			}
			return k, true
		}
	}
	return Signature{}, false
}

var (
	ignoredWords = []string{"__restrict__", "__restrict", "__grid_constant__", "volatile", "struct", "enum"}
	typeWords    = []string{"*", "const", "int", "char", "short", "long", "unsigned", "signed", "float", "double", ">"}
)

// scanParam spells the type one way: "const" only for what a pointer points
// to, and first.
func scanParam(tokens []string) Param {
	if i := slices.Index(tokens, "="); i >= 0 {
		tokens = tokens[:i]
	}
	stars := ""
	if i := slices.Index(tokens, "["); i >= 0 {
		tokens, stars = tokens[:i], "*"
	}
	var p Param
	var words []string
	constant := false
	for i, t := range tokens {
		switch {
		case slices.Contains(ignoredWords, t):
		case t == "const":
			constant = constant || !slices.Contains(tokens[:i], "*")
		case t == "*":
			stars += t
		case i == len(tokens)-1 && len(words) > 0 && !slices.Contains(typeWords, t) && tokens[i-1] != "::":
			p.Name = t
		default:
			words = append(words, t)
		}
	}
	p.Type = strings.ReplaceAll(strings.Join(words, " "), " :: ", "::") + stars
	if constant && stars != "" {
		p.Type = "const " + p.Type
	}
	return p
}

// Annotate gives compiled signatures the names and types that their source
// declares. A kernel declared in ways that disagree keeps its layouts alone.
func Annotate(compiled, declared []Signature) {
	for _, k := range compiled {
		var found []Param
		for _, d := range declared {
			if d.Name != k.Name || len(d.Params) != len(k.Params) {
				continue
			}
			if found != nil && !slices.Equal(found, d.Params) {
				found = nil
				break
			}
			found = d.Params
		}
		for i, p := range found {
			k.Params[i].Name, k.Params[i].Type = p.Name, p.Type
		}
	}
}
