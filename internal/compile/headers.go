package compile

import _ "embed"

var (
	//go:embed headers/cuda_fp16.h
	halfHeader string
	//go:embed headers/standard.h
	standardHeader string
)

// toolkitHeaders stand in for the CUDA toolkit's on both devices.
func toolkitHeaders() map[string]string {
	return map[string]string{
		"cuda_fp16.h": halfHeader, "cuda_runtime.h": "", "cuda.h": "",
		"vector_types.h": "", "device_launch_parameters.h": "",
	}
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
