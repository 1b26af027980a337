package glctx

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-gl/gl/v4.3-core/gl"
)

// ErrShader matches every failure to compile or link GLSL.
var ErrShader = errors.New("GLSL does not compile")

// shaderError starts with the file and line, where editors look for them.
type shaderError string

func (e shaderError) Error() string { return string(e) }
func (shaderError) Unwrap() error   { return ErrShader }

// Stage is one shader of a program.
type Stage struct {
	Type   uint32 // GL_VERTEX_SHADER and so on
	Name   string // what errors call the source
	Source string
}

// CompileProgram compiles and links a program. Its errors match ErrShader and
// read "name:line: message".
func (c *Context) CompileProgram(stages ...Stage) (uint32, error) {
	program := gl.CreateProgram()
	if err := link(program, stages); err != nil {
		gl.DeleteProgram(program)
		return 0, err
	}
	return program, nil
}

func link(program uint32, stages []Stage) error {
	var ok int32
	for _, stage := range stages {
		shader := gl.CreateShader(stage.Type)
		defer gl.DeleteShader(shader)
		source, free := gl.Strs(stage.Source + "\x00")
		gl.ShaderSource(shader, 1, source, nil)
		free()
		gl.CompileShader(shader)
		if gl.GetShaderiv(shader, gl.COMPILE_STATUS, &ok); ok == gl.FALSE {
			return rewriteLog(infoLog(shader, gl.GetShaderiv, gl.GetShaderInfoLog), []Stage{stage})
		}
		gl.AttachShader(program, shader)
		defer gl.DetachShader(program, shader)
	}
	gl.LinkProgram(program)
	if gl.GetProgramiv(program, gl.LINK_STATUS, &ok); ok == gl.FALSE {
		return rewriteLog(infoLog(program, gl.GetProgramiv, gl.GetProgramInfoLog), stages)
	}
	return nil
}

func infoLog(name uint32, query func(uint32, uint32, *int32), read func(uint32, int32, *int32, *uint8)) string {
	var length int32
	query(name, gl.INFO_LOG_LENGTH, &length)
	log := make([]byte, length+1)
	read(name, int32(len(log)), &length, &log[0])
	return string(log[:length])
}

var (
	// Mesa writes "0:12(5): error: text" and NVIDIA "0(12) : error C1008: text".
	// Either may lack the position.
	logEntry = regexp.MustCompile(`^(?:\d+:(\d+)\(\d+\): |\d*\((\d+)\) : )?(?:preprocessor |fatal )?(error|warning)(?: C\d+)?: *(.*)`)

	// NVIDIA's link log puts each stage's entries under a heading.
	logHeadings = map[string]uint32{
		"Vertex info":   gl.VERTEX_SHADER,
		"Geometry info": gl.GEOMETRY_SHADER,
		"Fragment info": gl.FRAGMENT_SHADER,
		"Compute info":  gl.COMPUTE_SHADER,
	}
)

// maxReported limits an error's length: later entries mostly follow from the first.
const maxReported = 3

// rewriteLog turns a driver's log into one line, without its warnings.
func rewriteLog(log string, stages []Stage) error {
	names := make([]string, len(stages))
	for i, stage := range stages {
		names[i] = stage.Name
	}
	all := strings.Join(names, ", ")
	name := all
	var entries []string
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		if heading, ok := logHeadings[line]; ok {
			for _, stage := range stages {
				if stage.Type == heading {
					name = stage.Name
				}
			}
		}
		m := logEntry.FindStringSubmatch(line)
		if m == nil || m[3] == "warning" {
			continue
		}
		place := name
		if number := m[1] + m[2]; number != "" && number != "0" {
			place += ":" + number
		}
		entries = append(entries, place+": "+m[4])
	}
	if len(entries) == 0 {
		return shaderError(all + ": " + strings.Join(strings.Fields(log), " "))
	}
	if extra := len(entries) - maxReported; extra > 0 {
		entries = append(entries[:maxReported], fmt.Sprintf("and %d more", extra))
	}
	return shaderError(strings.Join(entries, "; "))
}
