package compile

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed headers/cuda_*16.h headers/cugl_small_float.h headers/cooperative_groups* headers/math_constants.h
	standIns embed.FS
	//go:embed headers/cub.cuh
	cubHeader string
	//go:embed headers/standard.h
	standardHeader string
	//go:embed headers/library.h
	libraryHeader string
)

var (
	// standardHeaders are served on both devices, as far as kernels can use them.
	standardHeaders = strings.Fields(`assert.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h
		cassert cfloat cinttypes climits cmath cstddef cstdint cstdio cstdlib cstring
		algorithm array initializer_list limits new type_traits utility`)
	// toolkitHeader is device code from the CUDA toolkit.
	toolkitHeader = regexp.MustCompile(`^((cub|cuda|nv|cooperative_groups)/.*|thrust/(complex|pair|tuple)\.h|nvfunctional|` +
		`(cooperative_groups|cuda_(fp\d+|bf16|pipeline\w*|awbarrier\w*)|curand_\w+|cuComplex|mma|math_constants)\.h)$`)
	// runtimeHeader declares what both devices have built in, or the host's side of CUDA.
	runtimeHeader = regexp.MustCompile(`^(cuda|cuda_runtime(_api)?|vector_(types|functions)|(builtin|driver|texture|surface)_types|` +
		`device_(launch_parameters|functions|atomic_functions)|math_functions|sm_\d+_\w+)\.h$`)
	// hostHeader is left out, since only host code can need it.
	hostHeader = regexp.MustCompile(`^(any|atomic|bitset|chrono|complex|condition_variable|c(ctype|errno|signal|stdarg|time)|deque|exception|` +
		`filesystem|[fios]stream|functional|future|iomanip|iostream|iterator|list|(unordered_)?(map|set)|memory|mutex|numeric|optional|queue|random|` +
		`regex|span|stack|stdexcept|string(_view)?|thread|tuple|typeinfo|variant|vector|(sys|GL|GLFW|thrust|nvtx3)/.*|` +
		`(ctype|dirent|dlfcn|errno|fcntl|getopt|malloc|memory|mpi|omp|poll|pthread|sched|semaphore|signal|stdarg|strings|time|unistd|windows|` +
		`cu(blas|fft|sparse|solver)\w*|curand|cuda_(gl_interop|profiler_api)|nccl|nvToolsExt)\.h)$`)
)

// standardNames has every word of the card's standard library.
var standardNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, name := range token.FindAllString(blankComments(standardHeader+libraryHeader)+" initializer_list move forward", -1) {
		names[name] = true
	}
	return names
})

// toolkitHeaders stand in for the CUDA toolkit's on both devices.
func toolkitHeaders() map[string]string {
	headers := map[string]string{}
	for _, name := range []string{
		"cuda_fp16.h", "cuda_bf16.h", "cugl_small_float.h", "cooperative_groups.h", "cooperative_groups/reduce.h", "cooperative_groups/scan.h",
		"math_constants.h",
	} {
		text, _ := standIns.ReadFile("headers/" + name) // it is embedded
		headers[name] = string(text)
	}
	return headers
}

// needsToolkit is for a header that nothing stands in for on a card.
func needsToolkit(header string) bool {
	return toolkitHeader.MatchString(header) && toolkitHeaders()[header] == ""
}

func nvrtcHeaders(withToolkit bool) map[string]string {
	headers := toolkitHeaders()
	if withToolkit {
		headers = map[string]string{"cugl_cub.cuh": cubHeader}
	}
	headers["cugl_standard.h"], headers["cugl_library.h"] = standardHeader, libraryHeader
	for _, name := range standardHeaders {
		headers[name] = "#include <cugl_standard.h>\n"
	}
	return headers
}

// ownStandard matches a source that makes up for NVRTC's lack of headers itself.
var ownStandard = regexp.MustCompile(`\btypedef\b[^;]*\bu?int\w+_t\s*;|\busing\s+u?int\w+_t\s*=|\b(float|double)\s+M_PI\b|\bnamespace\s+std\s*\{`)

// shortTypes come with the C library under nvcc and on the CPU device. NVRTC gets those that a source does not declare.
var shortTypes = [][2]string{{"ushort", "short"}, {"uint", "int"}, {"ulong", "long"}}

// withOwnHeaders points a text's includes at cugl's headers, which NVRTC looks for only after its
// include folders. It also gives a card what nvcc and the CPU device have without any include.
func withOwnHeaders(text string, withToolkit bool) string {
	lines := "#define register\n" // which GCC still takes in C++17
	if withToolkit {
		lines += "#define CUGL_TOOLKIT\n"
	}
	for _, short := range shortTypes {
		if !regexp.MustCompile(`\b` + short[0] + `\s*[;={]`).MatchString(text) {
			lines += "typedef unsigned " + short[1] + " " + short[0] + ";\n"
		}
	}
	if !ownStandard.MatchString(text) {
		lines += "#include <cugl_library.h>\n"
	}
	return lines + includeLine.ReplaceAllStringFunc(text, func(line string) string {
		if header := includeLine.FindStringSubmatch(line)[2]; header == "cub/cub.cuh" {
			return "#include <cugl_cub.cuh>"
		} else if slices.Contains(standardHeaders, header) {
			return "#include <cugl_standard.h>"
		}
		return line
	})
}
