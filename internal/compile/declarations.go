package compile

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// word is a token, and where it starts in its file.
type word struct {
	text string
	at   int
}

// declaration is a function, type or variable, at namespace scope or in a class.
type declaration struct {
	file     string
	words    []word // without those of its member functions
	end      int
	name     string // of a function or a type, if it could be told
	function bool
	defined  bool // a function that has its body
	methods  []*declaration
}

// outline is the declarations of a source, read without a preprocessor.
type outline struct {
	declarations []*declaration
	macros       map[string][]string // the tokens of all definitions of each
}

var (
	macroDefinition = regexp.MustCompile(`(?s)^\s*#\s*define\s+(\w+)(.*)`)
	spliced         = regexp.MustCompile(`\\\n`)
	identifier      = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	attributes      = strings.Fields("__launch_bounds__ __align__ __builtin_align__ __attribute__ __declspec alignas alignof decltype sizeof static_assert")
)

func (s Source) outline() outline {
	o := outline{macros: map[string][]string{}}
	names := slices.Sorted(maps.Keys(s.Files))
	texts := make([]string, len(names))
	noteMacro := func(line string) string {
		if m := macroDefinition.FindStringSubmatch(line); m != nil {
			o.macros[m[1]] = append(o.macros[m[1]], token.FindAllString(spliced.ReplaceAllString(m[2], " "), -1)...)
		}
		return blank(line)
	}
	directive.ReplaceAllStringFunc(s.Options.directives(), noteMacro)
	for i, name := range names {
		texts[i] = directive.ReplaceAllStringFunc(blankComments(s.Files[name]), noteMacro)
	}
	for i, text := range texts {
		var words []word
		for _, span := range token.FindAllStringIndex(text, -1) {
			words = append(words, word{text[span[0]:span[1]], span[0]})
		}
		o.declarations = append(o.declarations, o.split(names[i], words)...)
	}
	return o
}

// closing is the index of the bracket that closes words[open], or else the last index.
func closing(words []word, open int) int {
	pair := map[string]string{"(": ")", "{": "}", "<": ">"}[words[open].text]
	for i, depth := open, 0; i < len(words); i++ {
		switch words[i].text {
		case words[open].text:
			depth++
		case pair:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(words) - 1
}

// split cuts words into declarations, and looks through namespaces.
func (o outline) split(file string, words []word) (all []*declaration) {
	for len(words) > 0 {
		d, n := o.first(file, words)
		if d != nil {
			d.end = words[n-1].at + len(words[n-1].text)
			all = append(all, d)
		}
		words = words[n:]
	}
	return all
}

// first reads the declaration that words start with, and counts its words. It
// is nil for the brackets of a namespace and for a label such as "public:".
func (o outline) first(file string, words []word) (*declaration, int) {
	d := &declaration{file: file, words: words}
	var initialised, members, class bool // after "=", in a constructor's initialisers, and before a class's name
	for i := 0; i < len(words); i++ {
		previous := ""
		if i > 0 {
			previous = words[i-1].text
		}
		switch t := words[i].text; {
		case t == "}", t == ":" && i == 1, t == "{" && (words[0].text == "namespace" || previous == `"C"` || i > 1 && words[1].text == "namespace"):
			return nil, i + 1
		case t == ";", i == 0 && o.isStatement(t) && (len(words) == 1 || words[1].text != "("):
			d.words = d.without(words[:i+1])
			return d, i + 1
		case t == "<" && previous == "template":
			i = closing(words, i)
		case t == "operator" && !d.function:
			for i++; i+1 < len(words) && words[i+1].text != "("; {
				i++
			}
			d.function, d.name = true, "operator"
		case t == "=":
			initialised = true
		case t == ":":
			members = d.function
		case t == "(":
			end := closing(words, i)
			if i == 1 && o.isStatement(previous) {
				return &declaration{file: file, words: words[:end+1]}, end + 1
			}
			if !d.function && !initialised && end+1 < len(words) && words[i+1].text != "*" && !o.isAttribute(previous, words[end+1].text) {
				d.function, d.name = true, previous
			}
			i = end
		case t == "{" && d.function && !initialised && (!members || previous == ")" || previous == "}"):
			i = closing(words, i)
			d.words, d.defined = words[:i+1], true
			return d, i + 1
		case t == "{":
			end := closing(words, i)
			if class = false; !initialised && !d.function && d.name != "" && end > i {
				d.methods = slices.DeleteFunc(o.split(file, words[i+1:end]), func(member *declaration) bool { return !member.function })
			}
			i = end
		case slices.Contains([]string{"struct", "class", "union"}, t):
			class = !d.function && d.name == ""
		case class && identifier.MatchString(t) && !o.isAttribute(t, ""):
			d.name, class = t, false
		}
	}
	return nil, len(words)
}

func (d *declaration) without(words []word) []word {
	return slices.DeleteFunc(slices.Clone(words), func(w word) bool {
		return slices.ContainsFunc(d.methods, func(m *declaration) bool { return m.words[0].at <= w.at && w.at < m.end })
	})
}

// isAttribute reports whether a word's brackets are no parameter list. Next is what follows them.
func (o outline) isAttribute(word, next string) bool {
	_, macro := o.macros[word]
	return slices.Contains(attributes, word) || macro && next != "{"
}

// isStatement reports whether a macro stands for whole declarations, and so needs no semicolon.
func (o outline) isStatement(macro string) bool {
	body := o.macros[macro]
	return len(body) > 0 && strings.Contains(";}", body[len(body)-1])
}

// tokens gives the words' text, and that of the macros that they use.
func (o outline) tokens(words []word) []string {
	tokens := make([]string, len(words))
	for i, w := range words {
		tokens[i] = w.text
	}
	expanded := map[string]bool{}
	for i := 0; i < len(tokens); i++ {
		if body, found := o.macros[tokens[i]]; found && !expanded[tokens[i]] {
			expanded[tokens[i]] = true
			tokens = append(tokens, body...)
		}
	}
	return tokens
}

func (o outline) has(words []word, any ...string) bool {
	return slices.ContainsFunc(o.tokens(words), func(t string) bool { return slices.Contains(any, t) })
}

// HasVariables reports whether the source keeps anything in device memory between launches.
func (s Source) HasVariables() bool {
	o := s.outline()
	return slices.ContainsFunc(o.declarations, func(d *declaration) bool {
		return !d.function && o.has(d.words, "__device__", "__constant__", "__managed__")
	})
}
