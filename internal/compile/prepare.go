package compile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const guardAdvice = "cugl leaves out the host code that it recognises; put any other under #ifndef __CUDACC_RTC__"

// libraryName matches what the CPU device would find in the host's libraries.
var libraryName = regexp.MustCompile(`(?:^|[^\w:.>])(?:std\s*::\s*(\w+)|(` + hostFunctions + `)\s*\()`)

// forDevice gives what a device compiles of the source. Lacks says why the
// device cannot serve a toolkit header, or nothing if it can.
func (s Source) forDevice(lacks func(header string) string) Source {
	return s.withoutHostCode().editLines(func(file, line, bare string, cardOrNot bool) string {
		m := includeLine.FindStringSubmatch(bare)
		if m == nil {
			return line
		}
		refusal := ""
		switch _, own := s.included(file, m); {
		case own:
		case toolkitHeader.MatchString(m[2]):
			refusal = lacks(m[2])
		case slices.Contains(standardHeaders, m[2]):
		case runtimeHeader.MatchString(m[2]), hostHeader.MatchString(m[2]) && !cardOrNot:
			return line[:strings.Index(bare, "#")] + line[len(m[0]):]
		case !cardOrNot:
			refusal = "is not found; name its folder with kernels.Include or cuglgen -I, or if only host code needs it, put it under #ifndef __CUDACC_RTC__"
		}
		if refusal != "" {
			return line[:strings.Index(bare, "#")] + fmt.Sprintf("#error %q", m[2]+" "+refusal) + line[len(m[0]):]
		}
		return line
	})
}

// heldToACard misspells the names that only a host's libraries have, so that the
// CPU device refuses them as a card does. The compiler knows which lines are active.
func (s Source) heldToACard() Source {
	own := s.outline().names()
	return s.editLines(func(_, line, bare string, cardOrNot bool) string {
		if cardOrNot {
			return line
		}
		bare = commentOrLiteral.ReplaceAllStringFunc(bare, blank)
		for _, m := range slices.Backward(libraryName.FindAllStringSubmatchIndex(bare, -1)) {
			start, end := max(m[2], m[4]), max(m[3], m[5])
			if name := line[start:end]; !own[name] && !standardNames()[name] {
				line = line[:end] + "_is_not_available_in_kernels" + line[end:]
			}
		}
		return line
	})
}

// editLines passes each line through edit. Bare is the line with its comments blanked. CardOrNot says
// that it is in a branch on __CUDA_ARCH__, where the source has chosen for each device.
func (s Source) editLines(edit func(file, line, bare string, cardOrNot bool) string) Source {
	s.Files = maps.Clone(s.Files)
	for name, text := range s.Files {
		var branches []bool
		lines := strings.Split(text, "\n")
		for i, bare := range strings.Split(blankComments(text), "\n") {
			if m := conditional.FindStringSubmatch(bare); m == nil {
				lines[i] = edit(name, lines[i], bare, slices.Contains(branches, true))
			} else if onCard, last := strings.Contains(bare, "__CUDA_ARCH__"), len(branches)-1; m[1] == "if" {
				branches = append(branches, onCard)
			} else if last >= 0 && m[1] == "el" {
				branches[last] = branches[last] || onCard
			} else if last >= 0 {
				branches = branches[:last]
			}
		}
		s.Files[name] = strings.Join(lines, "\n")
	}
	return s
}

// includesAny asks about each header that is not one of the source's own files.
func (s Source) includesAny(is func(header string) bool) bool {
	for name, text := range s.Files {
		for _, m := range includeLine.FindAllStringSubmatch(blankComments(text), -1) {
			if _, own := s.included(name, m); !own && is(m[2]) {
				return true
			}
		}
	}
	return false
}

// advise adds to a compiler's messages what to do about host code, if the source has any.
func (s Source) advise(err error) error {
	if errors.Is(err, ErrCompile) && (s.includesAny(hostHeader.MatchString) || !maps.Equal(s.Files, s.withoutHostCode().Files)) {
		return fmt.Errorf("%w\n%s", err, guardAdvice)
	}
	return err
}

func (s Source) neverDefined(name string) error {
	return fmt.Errorf("%w: %s: %s is used and never defined; name its file with kernels.Link or cuglgen -link", ErrCompile, s.Name, name)
}

// forCPU is forDevice for the CPU device, which has the given headers.
func (s Source) forCPU(headers map[string]string) Source {
	return s.forDevice(func(header string) string {
		if _, served := headers[header]; served {
			return ""
		}
		return "is for cards alone; run on a card, or put it and the code that uses it under #ifdef __CUDA_ARCH__, with a plain version in the #else"
	}).heldToACard()
}
