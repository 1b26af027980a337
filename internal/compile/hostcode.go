package compile

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// hostFunctions are the common ones of the C library that a card lacks.
const hostFunctions = `s?rand|drand48|f(?:open|close|read|write|printf|puts|flush)|puts|putchar|sn?printf|exit|abort|getenv|qsort|` +
	`calloc|realloc|mem(?:cmp|move)|str(?:len|n?cmp|n?cpy|to[dfl])|ato[fil]|gettimeofday|clock_gettime`

var (
	// hostOnly matches, in tokens joined by spaces, what no kernel can use.
	hostOnly = regexp.MustCompile(`< < <|\bint main \(|\b(vector|unique_ptr|shared_ptr) <|\bthrust :: (device_|host_)|\bFILE\b|\bMPI_Comm|` +
		`\bcuda(Malloc|Free|Mem[cs]|Error|Success|Stream|Event|Device(Sync|Reset|Prop|Get)|[GS]etDevice|Get(Last)?Error|Peek|Launch|HostAlloc|` +
		`Array|Graph|Create|Destroy|Func|Occupancy|\w+Desc\b|Extent|PitchedPtr)|\bcu(blas|fft|sparse|rand)(Handle|Status|Generator)|` +
		`\bstd :: (\w*(string|stream|map|_distribution|_error|_engine)\w*|vector|set|list|deque|cout|cerr|chrono|mt19937\w*|random_device|thread|mutex|exception)\b|` +
		`\b([io]stream|[io]?(f|string)stream|mt19937\w*|random_device)\b|\bstring [&\w]|< < endl\b|\bc(out|err) < < "|` + // after "using namespace std"
		`(^|[^.>] )(` + hostFunctions + `) \(`)

	deviceWords = []string{"__global__", "__device__", "__constant__", "__shared__", "__managed__"}
)

// withoutHostCode blanks what a file has for its host: whatever no
// device code names, and whatever needs the runtime or the C++ library. Lines keep their numbers.
func (s Source) withoutHostCode() Source {
	o := s.outline()
	var all []*declaration // each class comes after its methods
	for _, d := range o.declarations {
		all = append(append(all, d.methods...), d)
	}
	host := o.needingAHost(all)
	if len(host) == 0 && !s.includesAny(hostHeader.MatchString) && !slices.ContainsFunc(all, o.markedForHost) {
		return s
	}
	needed := o.needed(all, host, token.FindAllString(strings.Join(s.Instances, " "), -1))
	texts := map[string][]byte{}
	for _, d := range all {
		if host[d] || !needed[d] {
			if texts[d.file] == nil {
				texts[d.file] = []byte(s.Files[d.file])
			}
			blankCode(texts[d.file][d.words[0].at:d.end])
		}
	}
	s.Files = maps.Clone(s.Files)
	for name, text := range texts {
		s.Files[name] = string(text)
	}
	return s
}

func (o outline) markedForHost(d *declaration) bool {
	return d.function && o.has(d.words, "__host__") && !o.onDevice(d)
}

func (o outline) onDevice(d *declaration) bool {
	words := d.words
	if d.defined { // a lambda in a host function's body may be marked too
		words = words[:slices.IndexFunc(words, func(w word) bool { return w.text == "{" })]
	}
	return o.has(words, deviceWords...) || slices.ContainsFunc(d.methods, o.onDevice)
}

// needingAHost finds the declarations that use host-only names, or types that do.
func (o outline) needingAHost(all []*declaration) map[*declaration]bool {
	host := map[*declaration]bool{}
	own := o.names()
	var types []string
	for known := -1; known < len(types); {
		known = len(types)
		for _, d := range all {
			if host[d] || o.onDevice(d) {
				continue
			}
			text := strings.Join(slices.DeleteFunc(o.tokens(d.words), func(t string) bool { return own[t] && t != "main" }), " ")
			if !hostOnly.MatchString(text) && !o.has(d.words, types...) && !o.markedForHost(d) {
				continue
			}
			if host[d] = true; d.typeName() != "" {
				types = append(types, d.typeName())
			}
		}
	}
	addInstances(host, all)
	return host
}

// addInstances adds the explicit instantiations and specialisations of host functions' templates.
func addInstances(host map[*declaration]bool, all []*declaration) {
	hostTemplate := map[string]bool{}
	for _, d := range all {
		if d.defined && d.words[0].text == "template" && d.instanceOf() == "" {
			others, overloaded := hostTemplate[d.name]
			hostTemplate[d.name] = host[d] && (others || !overloaded)
		}
	}
	for _, d := range all {
		if name := d.instanceOf(); name != "" && hostTemplate[name] {
			host[d] = true
		}
	}
}

// instanceOf is the function template that d instantiates or specialises, if any.
func (d *declaration) instanceOf() string {
	if !d.function || len(d.words) < 3 || d.words[0].text != "template" || d.words[1].text == "<" && d.words[2].text != ">" {
		return ""
	} else if d.name != ">" {
		return d.name
	}
	for i := 2; i < len(d.words); i++ {
		if d.words[i].text == "<" {
			if end := closing(d.words, i); end+1 < len(d.words) && d.words[end+1].text == "(" {
				return d.words[i-1].text
			}
		}
	}
	return ""
}

// names has those of the source's own macros, types and functions.
func (o outline) names() map[string]bool {
	names := map[string]bool{}
	for name := range o.macros {
		names[name] = true
	}
	for _, d := range o.declarations {
		names[d.name], names[d.typeName()] = true, true
		for _, method := range d.methods {
			names[method.name] = true
		}
	}
	return names
}

// typeName is the class or alias that d declares, if any.
func (d *declaration) typeName() string {
	switch n := len(d.words); {
	case d.function || n < 3:
		return ""
	case d.words[0].text == "typedef" && identifier.MatchString(d.words[n-2].text):
		return d.words[n-2].text
	case d.words[0].text == "using" && d.words[2].text == "=":
		return d.words[1].text
	}
	return d.name
}

// needed finds what device code, or one of the given words, may use, going by names.
func (o outline) needed(all []*declaration, host map[*declaration]bool, words []string) map[*declaration]bool {
	needed, named := map[*declaration]bool{}, map[string]bool{"operator": true, "begin": true, "end": true}
	for _, w := range words {
		named[w] = true
	}
	var need func(d *declaration)
	need = func(d *declaration) {
		needed[d] = true
		for _, t := range o.tokens(d.words) {
			named[t] = named[t] || t != d.name
		}
		for _, m := range d.methods {
			if !m.defined && !host[m] { // it may be a field whose type has brackets
				need(m)
			}
		}
	}
	for known := -1; known < len(needed); {
		known = len(needed)
		for _, d := range all {
			if needed[d] || host[d] {
				continue
			}
			// A macro that pastes tokens can name any type.
			names := o.declared(d)
			if names == nil || slices.ContainsFunc(names, func(n string) bool { return named[n] }) || named["#"] && !d.function || o.onDevice(d) {
				need(d)
			}
		}
	}
	return needed
}

// declared has the names by which d can be used, or nil if they cannot be told.
func (o outline) declared(d *declaration) (names []string) {
	if d.name != "" {
		names = append(names, d.name)
	}
	for i := 0; i+1 < len(d.words) && !d.function; i++ {
		switch t := d.words[i].text; {
		case t == "enum", t == "namespace", t == "(" && d.words[i+1].text == "*":
			return nil
		case t == "{", t == "(":
			i = closing(d.words, i)
		case t != "struct" && t != "union" && identifier.MatchString(t) && strings.Contains(";=,[{", d.words[i+1].text):
			names = append(names, t)
		}
	}
	if len(names) > 0 && (o.macros[names[0]] != nil || !identifier.MatchString(names[0])) {
		return nil
	}
	return names
}

// blankCode leaves the preprocessor's lines, which may pair with others outside.
func blankCode(code []byte) {
	bare := blankComments(string(code))
	copy(code, blank(bare))
	for _, span := range directive.FindAllStringIndex(bare, -1) {
		copy(code[span[0]:], bare[span[0]:span[1]])
	}
}
