package compile

import (
	"fmt"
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

	declaration string // of an instance on the CPU device, whose entry does not give it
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

// template is a kernel template. Entry is its name with its namespaces.
type template struct {
	Signature
	parameters string
}

// scanned is what a source says about kernels.
type scanned struct {
	kernels   []Signature
	templates []template
	explicit  []string // an expression for each explicit instantiation and specialisation
}

// Scan finds the kernels that a source defines, templates aside. Entry is the
// name with its namespaces.
func Scan(source string) []Signature { return scan(source).kernels }

func scan(source string) (found scanned) {
	tokens := token.FindAllString(directive.ReplaceAllString(blankComments(source), ""), -1)
	var scopes []string
	start := 0 // of the current declaration
	for i, t := range tokens {
		switch head := tokens[start:i]; t {
		case "{":
			found.add(head, strings.Join(scopes, ""))
			scope := ""
			if len(head) > 1 && head[0] == "namespace" {
				scope = strings.Join(head[1:], "") + "::"
			}
			scopes = append(scopes, scope)
		case "}":
			scopes = scopes[:max(len(scopes)-1, 0)]
		case ";":
			if len(head) > 1 && head[0] == "template" && head[1] != "<" {
				found.add(head, strings.Join(scopes, ""))
			}
		default:
			continue
		}
		start = i + 1
	}
	return found
}

// add reads the tokens before a function's body, or those of an explicit instantiation.
func (s *scanned) add(head []string, scope string) {
	open, params := scanParams(head)
	if open <= 0 || !slices.Contains(head, "__global__") {
		return
	}
	k := Signature{Name: head[open-1], Entry: scope + head[open-1], Params: params}
	at := slices.Index(head, "template")
	switch {
	case at < 0:
		s.kernels = append(s.kernels, k)
	case head[at+1] == "<" && head[at+2] != ">":
		end := at + 2
		for depth := 1; end < open; end++ {
			if depth += nesting[head[end]]; depth == 0 {
				break
			}
		}
		s.templates = append(s.templates, template{k, strings.ReplaceAll(strings.Join(head[at+2:end], " "), " ,", ",")})
	default:
		// The cast deduces the arguments that the declaration leaves out.
		from := open - 1
		for depth := nesting[head[from]]; from > 0 && (depth < 0 || head[from] == "<" || head[from] == "::" || head[from-1] == "::"); {
			from--
			depth += nesting[head[from]]
		}
		expression := fmt.Sprintf("static_cast<void (*)%s>(&%s%s)", strings.Join(head[open:], " "), scope, strings.Join(head[from:open], " "))
		if scope != "" {
			expression = fmt.Sprintf("[] { using namespace %s; return %s; }()", strings.TrimSuffix(scope, "::"), expression)
		}
		s.explicit = append(s.explicit, expression)
	}
}

var nesting = map[string]int{"(": 1, "<": 1, "[": 1, ")": -1, ">": -1, "]": -1}

// scanParams reads the parameter list that ends head, and gives the index of its bracket, or 0.
func scanParams(head []string) (open int, params []Param) {
	depth, end := 0, len(head)-1
	if end < 0 || head[end] != ")" {
		return 0, nil
	}
	for i := end; i > 0; i-- {
		if depth -= nesting[head[i]]; depth == 0 || depth == 1 && head[i] == "," {
			if p := head[i+1 : end]; len(p) > 0 && !slices.Equal(p, []string{"void"}) {
				params = slices.Insert(params, 0, scanParam(p))
			}
			end = i
		}
		if depth == 0 {
			return i, params
		}
	}
	return 0, nil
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
