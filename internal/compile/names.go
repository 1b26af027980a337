package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/driver"
)

var (
	instanceName   = regexp.MustCompile(`^\s*(?:::)?[\w:\s]+<[\w\s:<>,*&()\[\]+\-/|.']*>\s*$`)
	integerSuffix  = regexp.MustCompile(`\b(\d+)[uUlL]+\b`)
	unnamedScope   = regexp.MustCompile(`\(anonymous namespace\)::`)
	spaceAtSign    = regexp.MustCompile(` ?([^\w ]) ?`)
	optionalInt    = regexp.MustCompile(`\b(unsigned|long|short) int\b`)
	templateSuffix = regexp.MustCompile(`<.*`)
)

// plainSpelling spells a C++ name one way.
func plainSpelling(name string) string {
	name = spaceAtSign.ReplaceAllString(strings.Join(strings.Fields(name), " "), "$1")
	return optionalInt.ReplaceAllString(integerSuffix.ReplaceAllString(name, "$1"), "$1")
}

// withoutArguments turns "ns::k<float>" into "ns::k".
func withoutArguments(name string) string {
	return templateSuffix.ReplaceAllString(plainSpelling(name), "")
}

// means reports whether name, which may leave out namespaces, is the full name.
func means(name, full string) bool {
	name, full = plainSpelling(name), "::"+strings.TrimPrefix(plainSpelling(full), "::")
	if strings.HasPrefix(name, "::") {
		return name == full
	}
	return strings.HasSuffix(full, "::"+name)
}

// readDeclaration splits what declarationOf gives.
func readDeclaration(text string) (name string, params []Param) {
	text = unnamedScope.ReplaceAllString(strings.TrimPrefix(text, "void "), "")
	spans := token.FindAllStringIndex(text, -1)
	if open, params := scanParams(token.FindAllString(text, -1)); open > 0 {
		return text[:spans[open][0]], params
	}
	return text, nil
}

// FullName is the compiler's own name for the kernel, with its namespaces and template arguments.
func (k Signature) FullName() string {
	entry := k.Entry
	if k.declaration != "" {
		entry = k.declaration
	}
	name, _ := readDeclaration(declarationOf(entry))
	return name
}

// Listed is the name by which messages offer the kernel.
func (k Signature) Listed() string {
	if k.Name == k.Entry {
		return k.FullName()
	}
	return k.Name
}

// Find gives the kernels that a name can mean: an entry, or a C++ name in any
// spacing, with as many of its namespaces as tell it from others.
func Find(kernels []Signature, name string) (found []Signature) {
	for _, matches := range []func(Signature) bool{
		func(k Signature) bool { return k.Entry == name },
		func(k Signature) bool { return means("::"+name, k.FullName()) },
		func(k Signature) bool { return means(name, k.FullName()) || means(name, k.Name) },
	} {
		for _, k := range kernels {
			same := func(other Signature) bool {
				return other.Entry == k.Entry || k.declaration != "" && other.declaration == k.declaration
			}
			if matches(k) && !slices.ContainsFunc(found, same) {
				found = append(found, k)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// Templates lists the kernel templates that the source defines, as "k<class T>".
func (s Source) Templates() (names []string) {
	for _, t := range s.templates() {
		names = append(names, fmt.Sprintf("%s<%s>", t.Entry, t.parameters))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s Source) templates() (all []template) {
	for _, text := range s.Files {
		all = append(all, scan(text).templates...)
	}
	return all
}

// WithInstances gives a source that also has those instances of its kernel templates.
func (s Source) WithInstances(names ...string) (Source, error) {
	s.Instances = slices.Clone(s.Instances)
	for _, name := range names {
		if !instanceName.MatchString(name) {
			return Source{}, fmt.Errorf("%w: %q is not the name of a template's instance, such as reduce<float, 256>", driver.ErrNotFound, name)
		}
		name = strings.Join(strings.Fields(name), " ")
		stem := withoutArguments(name)
		var meant []string
		for _, t := range s.templates() {
			if means(stem, t.Entry) && !slices.Contains(meant, t.Entry) {
				meant = append(meant, t.Entry)
			}
		}
		switch slices.Sort(meant); {
		case len(meant) == 0 && !s.mentions(stem[strings.LastIndex(stem, ":")+1:]): // else a macro may define it
			return Source{}, fmt.Errorf("%w: %s has no kernel template %s", driver.ErrNotFound, s.Name, stem)
		case len(meant) == 1:
			name = meant[0] + name[strings.Index(name, "<"):]
		case len(meant) > 1 && !slices.Contains(meant, strings.TrimPrefix(stem, "::")):
			return Source{}, fmt.Errorf("%w: several templates have that name; ask for one of %v", driver.ErrInvalid, meant)
		}
		if !slices.Contains(s.Instances, name) {
			s.Instances = append(s.Instances, name)
		}
	}
	return s, nil
}

func (s Source) mentions(word string) bool {
	for _, text := range s.Files {
		if slices.Contains(token.FindAllString(blankComments(text), -1), word) {
			return true
		}
	}
	return false
}

// annotateInstance gives an instance its template's parameter names, and the
// types that the compiler resolved. Only the source can tell a texture from a number.
func annotateInstance(k *Signature, declaration string, templates []template) {
	name, resolved := readDeclaration(declaration)
	if len(k.Params) != len(resolved) {
		return
	}
	var declared []Signature
	for _, t := range templates {
		if means(t.Entry, withoutArguments(name)) {
			declared = append(declared, Signature{Name: k.Name, Params: t.Params})
		}
	}
	Annotate([]Signature{*k}, declared)
	for i, p := range resolved {
		if !strings.HasSuffix(k.Params[i].Type, "Object_t") {
			k.Params[i].Type = p.Type
		}
	}
}
