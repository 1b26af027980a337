package compile

import "embed"

var (
	//go:embed headers/cuda_*16.h headers/cugl_small_float.h headers/cooperative_groups*
	standIns embed.FS
	//go:embed headers/standard.h
	standardHeader string
)

// toolkitHeaders stand in for the CUDA toolkit's on both devices.
func toolkitHeaders() map[string]string {
	headers := map[string]string{"cuda_runtime.h": "", "cuda.h": "", "vector_types.h": "", "device_launch_parameters.h": ""}
	for _, name := range []string{
		"cuda_fp16.h", "cuda_bf16.h", "cugl_small_float.h", "cooperative_groups.h", "cooperative_groups/reduce.h", "cooperative_groups/scan.h",
	} {
		text, _ := standIns.ReadFile("headers/" + name) // it is embedded
		headers[name] = string(text)
	}
	return headers
}

func nvrtcHeaders() map[string]string {
	headers := toolkitHeaders()
	headers["cugl_standard.h"] = standardHeader
	for _, name := range []string{"stdint", "stddef", "stdio", "math", "float", "limits"} {
		headers[name+".h"] = "#include <cugl_standard.h>\n"
		headers["c"+name] = headers[name+".h"]
	}
	return headers
}
