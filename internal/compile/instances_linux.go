package compile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"fmt"
	"regexp"
	"strconv"
)

func (o Options) cxxStandard() string { return fmt.Sprint("-std=gnu++", o.standard()) }

// addInstance adds an instance of a template to the table. It leaves a symbol
// from which describeInstances learns what the compiler made of the expression.
func (u *Unit) addInstance(name, expression string) {
	i := len(u.Kernels)
	u.Kernels = append(u.Kernels, Signature{Name: name, Entry: fmt.Sprint("instance ", i)})
	u.Body += fmt.Sprintf(`#line 1 %[3]q
constexpr auto cugl_instance_%[1]d = %[2]s;
template <auto> __attribute__((used)) void cugl_names_%[1]d() {}
template void cugl_names_%[1]d<cugl_instance_%[1]d>();
`, i, expression, "instance "+name)
	u.Table += fmt.Sprintf("    cugl::entry<cugl_instance_%d>::describe(%q),\n", i, u.Kernels[i].Entry)
}

var instanceSymbol = regexp.MustCompile(`^void cugl_names_(\d+)<&\((.*)\)>\(\)$`)

func describeInstances(kernels []Signature, library []byte, templates []template) error {
	file, err := elf.NewFile(bytes.NewReader(library))
	if err != nil {
		return err
	}
	symbols, err := file.Symbols()
	for _, symbol := range symbols {
		m := instanceSymbol.FindStringSubmatch(declarationOf(symbol.Name))
		if m == nil {
			continue
		}
		if i, _ := strconv.Atoi(m[1]); i < len(kernels) {
			name, params := readDeclaration(m[2])
			k := &kernels[i]
			k.Name, k.declaration, k.Params = cmp.Or(k.Name, name), m[2], make([]Param, len(params))
			annotateInstance(k, m[2], templates)
		}
	}
	return err
}
