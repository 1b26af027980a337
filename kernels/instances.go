package kernels

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-cugl/cugl/internal/core"
)

const bakingAdvice = "an artefact has only the instances that its source instantiates or that cuglgen's -instance names"

// instantiate compiles the module again with one more instance of a template.
// Missing is the error that lists the kernels it has.
func (m *Module) instantiate(name string, missing error) (*core.Kernel, error) {
	code := m.code
	templates := code.Source.Templates()
	if templates != nil {
		missing = fmt.Errorf("%w and the templates [%s]", missing, strings.Join(templates, " "))
	}
	switch {
	case code.Compiled.Code != nil && templates != nil:
		return nil, fmt.Errorf("%w; %s", missing, bakingAdvice)
	case code.Compiled.Code != nil || !strings.Contains(name, "<"):
		return nil, missing
	}
	source, err := code.Source.WithInstances(name)
	if errors.Is(err, ErrNotFound) {
		return nil, missing
	} else if err != nil {
		return nil, err
	}
	code.Source = source
	next, err := m.device.LoadCode(code)
	if errors.Is(err, ErrCompile) {
		return nil, fmt.Errorf("%w; for this instance, %w", missing, err)
	} else if err != nil {
		return nil, err
	}
	if m.used.Load() && source.HasVariables() {
		return nil, errors.Join(fmt.Errorf("%w: a new instance would not share the variables that are in use; "+
			"ask for it before the first Launch or Symbol, or load with kernels.Instances(%q)", ErrNotFound, name), next.Close())
	}
	if err := m.swap(next, code); err != nil {
		return nil, err
	}
	return next.Kernel(name)
}
