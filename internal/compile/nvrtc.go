package compile

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-cugl/cugl/internal/dl"
)

// oldestArchitecture is what artefacts target: Pascal.
const oldestArchitecture = 60

type nvrtc struct {
	library       dl.Library
	major, minor  int32
	architectures []int32
}

func (n *nvrtc) call(name string, args ...dl.Arg) int {
	return dl.Call(n.library.Symbol(name), args...)
}

var loadNVRTC = sync.OnceValues(func() (*nvrtc, error) {
	library, err := openNVRTC()
	if err != nil {
		return nil, err
	}
	if library.Symbol("nvrtcGetSupportedArchs") == nil {
		return nil, fmt.Errorf("%w: the library found is not NVRTC 12 or newer; %s", ErrNoCompiler, nvrtcAdvice)
	}
	n := &nvrtc{library: library}
	var count int32
	n.call("nvrtcVersion", dl.Ref(&n.major), dl.Ref(&n.minor))
	n.call("nvrtcGetNumSupportedArchs", dl.Ref(&count))
	n.architectures = make([]int32, count)
	n.call("nvrtcGetSupportedArchs", dl.Ref(&n.architectures[0]))
	return n, nil
})

// NVRTCVersion loads NVRTC and gives its version.
func NVRTCVersion() (string, error) {
	n, err := loadNVRTC()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d.%d", n.major, n.minor), nil
}

// Compiled is PTX or a cubin, with its kernels.
type Compiled struct {
	Code    []byte
	Kernels []Signature
}

// ForCard compiles source for one card, or finds it in the cache.
func ForCard(source Source, major, minor int) (Compiled, error) {
	version, err := NVRTCVersion()
	if err != nil {
		return Compiled{}, err
	}
	architecture := major*10 + minor
	return cachedValue([]any{source, version, architecture, nvrtcHeaders()}, func() (Compiled, error) {
		return forArchitecture(source, architecture)
	})
}

// forArchitecture gives a cubin for an architecture that NVRTC knows, since a
// driver refuses PTX from a newer NVRTC, and otherwise PTX.
func forArchitecture(source Source, architecture int) (Compiled, error) {
	n, err := loadNVRTC()
	if err != nil {
		return Compiled{}, err
	}
	text, err := source.Flatten()
	if err != nil {
		return Compiled{}, err
	}
	exact := slices.Contains(n.architectures, int32(architecture))
	target := fmt.Sprintf("sm_%d", architecture)
	if !exact {
		best := max(oldestArchitecture, n.architectures[0])
		for _, a := range n.architectures {
			if int(a) <= architecture {
				best = a
			}
		}
		target = fmt.Sprintf("compute_%d", best)
	}

	var pinner runtime.Pinner
	defer pinner.Unpin()
	cStrings := func(list ...string) dl.Arg {
		pointers := make([]*byte, len(list))
		for i, s := range list {
			pointers[i] = &append([]byte(s), 0)[0]
			pinner.Pin(pointers[i])
		}
		return dl.Pinned(&pinner, &pointers[0])
	}
	var names, contents []string
	for name, content := range nvrtcHeaders() {
		names, contents = append(names, name), append(contents, content)
	}
	var program uintptr
	if code := n.call("nvrtcCreateProgram", dl.Ref(&program), dl.String(text), dl.String(source.Name),
		dl.Int(len(names)), cStrings(contents...), cStrings(names...)); code != 0 {
		return Compiled{}, fmt.Errorf("%w: nvrtcCreateProgram: error %d", ErrCompile, code)
	}
	defer n.call("nvrtcDestroyProgram", dl.Ref(&program))

	output := func(what string) []byte {
		size := 0
		n.call("nvrtcGet"+what+"Size", dl.Int(program), dl.Ref(&size))
		data := make([]byte, size+1)
		n.call("nvrtcGet"+what, dl.Int(program), dl.Ref(&data[0]))
		return data[:size]
	}
	report := func(what string) string { return strings.TrimRight(string(output(what)), "\x00\n") + "\n" }
	if n.call("nvrtcCompileProgram", dl.Int(program), dl.Int(2), cStrings("--std=c++17", "--gpu-architecture="+target)) != 0 {
		return Compiled{}, compileError(report("ProgramLog"))
	}
	ptx := report("PTX")
	out := Compiled{[]byte(ptx), PTXSignatures(ptx)}
	Annotate(out.Kernels, Scan(text))
	if exact {
		out.Code = output("CUBIN")
	}
	return out, nil
}
