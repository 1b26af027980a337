package compile

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-cugl/cugl/internal/driver"
)

// Options say how a source is compiled. Once settled, their paths are relative
// to the source's folder.
type Options struct {
	Include []string `json:"include,omitempty"` // folders
	Defines []string `json:"defines,omitempty"` // NAME or NAME=VALUE
	Flags   []string `json:"flags,omitempty"`   // NVRTC's
	Link    []string `json:"link,omitempty"`    // more .cu files
}

var (
	definition = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w\s,.]*\))?(=([^\n\r\x00]*[^\n\r\x00\\])?)?$`)
	archFlag   = regexp.MustCompile(`^--?(?:arch|gpu-architecture)=(?:sm|compute)_(\d{2,3})$`)
	stdFlag    = regexp.MustCompile(`^--?std=c\+\+(11|14|17|20)$`)
	cardFlag   = regexp.MustCompile(`^--?(use_fast_math|(fmad|ftz|prec-div|prec-sqrt)=(true|false)|maxrregcount=\d+|lineinfo|generate-line-info|` +
		`G|device-debug|restrict|extra-device-vectorization|device-int128|w|disable-warnings|diag-(suppress|warn|error)=[\d,]+)$`)
	// What nvcc needs to be told, and cugl always does.
	needlessFlag = regexp.MustCompile(`^--?(O[0-3]|expt-relaxed-constexpr|(expt-)?extended-lambda|default-device|rdc=true)$`)
)

// Settle checks the options, moves -D and -I out of the flags, and makes each
// path relative to the source's folder.
func (o Options) Settle(relative func(path string) (string, error)) (settled Options, err error) {
	include, defines := slices.Clone(o.Include), slices.Clone(o.Defines)
	for _, flag := range o.Flags {
		if folder, ok := strings.CutPrefix(flag, "-I"); ok && folder != "" {
			include = append(include, folder)
		} else if define, ok := strings.CutPrefix(flag, "-D"); ok {
			defines = append(defines, define)
		} else if !needlessFlag.MatchString(flag) {
			settled.Flags = append(settled.Flags, flag)
		}
	}
	include = slices.DeleteFunc(include, isToolkit)
	relocate := func(paths []string) (moved []string) {
		for _, p := range paths {
			p, failure := relative(p)
			if p, err = path.Clean(filepath.ToSlash(p)), errors.Join(err, failure); !slices.Contains(moved, p) {
				moved = append(moved, p)
			}
		}
		return moved
	}
	settled.Include, settled.Link, settled.Defines = relocate(include), relocate(o.Link), defines
	return settled, errors.Join(err, settled.check())
}

func (o Options) check() error {
	for _, define := range o.Defines {
		if !definition.MatchString(define) {
			return fmt.Errorf("%w: the define %q is not NAME or NAME=VALUE on one line", driver.ErrInvalid, define)
		}
	}
	for _, flag := range o.Flags {
		if !cardFlag.MatchString(flag) && !archFlag.MatchString(flag) && !stdFlag.MatchString(flag) {
			return fmt.Errorf("%w: unknown compiler option %q; give one to a string, as in --use_fast_math, --fmad=false, "+
				"--maxrregcount=32, -lineinfo, -std=c++20 or -arch=sm_80", driver.ErrInvalid, flag)
		}
	}
	return nil
}

// RelativeTo is for Settle, where the source is a file on disk.
func RelativeTo(file string) func(string) (string, error) {
	return func(p string) (string, error) {
		// Reading cleans the joined path, so links on the way need not be followed.
		folder, err1 := filepath.Abs(filepath.Dir(file))
		p, err2 := filepath.Abs(p)
		p, err3 := filepath.Rel(folder, p)
		return p, errors.Join(err1, err2, err3)
	}
}

// String gives the options as cuglgen takes them. It is empty if there are none.
func (o Options) String() string {
	var words []string
	for i, values := range [][]string{o.Include, o.Defines, o.Flags, o.Link} {
		for _, value := range values {
			if strings.ContainsAny(value, ` "`) {
				value = strconv.Quote(value)
			}
			words = append(words, []string{"-I", "-D", "-flag", "-link"}[i], value)
		}
	}
	return strings.Join(words, " ")
}

// standard is the C++ standard's year, 17 at least.
func (o Options) standard() int { return max(o.number(stdFlag), 17) }

// number is the value of the last flag of a kind, or 0.
func (o Options) number(kind *regexp.Regexp) (n int) {
	for _, flag := range o.Flags {
		if m := kind.FindStringSubmatch(flag); m != nil {
			n, _ = strconv.Atoi(m[1])
		}
	}
	return n
}

func (o Options) nvrtcFlags() []string {
	flags := slices.DeleteFunc(slices.Clone(o.Flags), func(flag string) bool { return !cardFlag.MatchString(flag) })
	return append(flags, fmt.Sprint("--std=c++", o.standard()))
}

// directives defines the macros in the text, which keeps them out of the CPU device's own headers.
func (o Options) directives() string {
	var text strings.Builder
	for _, define := range o.Defines {
		name, value, found := strings.Cut(define, "=")
		if !found {
			value = "1"
		}
		fmt.Fprintf(&text, "#define %s %s\n", name, value)
	}
	return text.String()
}
