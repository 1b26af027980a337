package render

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/filewatch"
	"github.com/go-cugl/cugl/internal/glctx"
	"github.com/go-cugl/cugl/internal/zero"
)

// Shaders holds each stage's GLSL, or the path of its file. Set Compute alone,
// or any of the others.
//
// Fragment alone gets a vertex shader for DrawFullScreen. It writes "vec2 uv",
// which runs from (0, 0) at the viewport's bottom left to (1, 1).
type Shaders struct{ Vertex, Geometry, Fragment, Compute string }

const fullScreenShader = `#version 430 core
out vec2 uv;
void main() {
	uv = vec2(float((gl_VertexID & 1) * 2), float(gl_VertexID & 2));
	gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
`

// Program is a linked GLSL program, with the values, textures and buffers that
// were set on it.
type Program struct {
	object
	label       string
	shaders     Shaders
	read        func(path string) ([]byte, error) // nil if shaders holds the GLSL itself
	vertexArray uint32
	inputs      []input
	uniforms    []uniform
	textures    []textureSlot
	storage     []storageSlot
	// geometryInput is the primitive that the geometry shader takes, if there is one.
	geometryInput int32

	dir     string // the working directory at OpenProgram; empty for other programs
	watcher *filewatch.Watcher
}

// NewProgram compiles GLSL source. Errors read "fragment:LINE: message".
func NewProgram(sources Shaders) (*Program, error) {
	return newProgram(&Program{shaders: sources})
}

// LoadProgram compiles files in fsys. Errors read "PATH:LINE: message".
func LoadProgram(fsys fs.FS, paths Shaders) (*Program, error) {
	if fsys == nil {
		return nil, failed("create program", fmt.Errorf("%w: the file system is nil", fs.ErrInvalid))
	}
	return newProgram(&Program{shaders: paths, read: func(path string) ([]byte, error) { return fs.ReadFile(fsys, path) }})
}

// OpenProgram compiles files on disk, which Watch can then follow.
func OpenProgram(paths Shaders) (*Program, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, failed("create program", err)
	}
	p := &Program{shaders: paths, dir: dir}
	p.read = func(path string) ([]byte, error) { return os.ReadFile(p.locate(path)) }
	return newProgram(p)
}

// locate keeps a relative path's meaning when the working directory changes.
func (p *Program) locate(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return p.dir + string(filepath.Separator) + path
}

func newProgram(p *Program) (_ *Program, err error) {
	if p.ctx, err = glctx.Current(); err == nil {
		err = p.build()
	}
	if err != nil {
		return nil, failed("create program", err)
	}
	gl.GenVertexArrays(1, &p.vertexArray)
	return p, nil
}

func (p *Program) stages() ([]glctx.Stage, error) {
	s := p.shaders
	var stages []glctx.Stage
	switch {
	case s.Compute != "" && s != Shaders{Compute: s.Compute}:
		return nil, fmt.Errorf("%w: a compute shader stands alone: make two programs", ErrShader)
	case s.Fragment != "" && s == Shaders{Fragment: s.Fragment}:
		stages = append(stages, glctx.Stage{Type: gl.VERTEX_SHADER, Name: "full-screen vertex", Source: fullScreenShader})
	case s.Compute == "" && s.Vertex == "":
		return nil, fmt.Errorf("%w: set Vertex, Fragment alone or Compute alone", ErrShader)
	}
	for _, stage := range []glctx.Stage{
		{Type: gl.VERTEX_SHADER, Name: "vertex", Source: s.Vertex},
		{Type: gl.GEOMETRY_SHADER, Name: "geometry", Source: s.Geometry},
		{Type: gl.FRAGMENT_SHADER, Name: "fragment", Source: s.Fragment},
		{Type: gl.COMPUTE_SHADER, Name: "compute", Source: s.Compute},
	} {
		if stage.Source == "" {
			continue
		}
		if p.read != nil {
			text, err := p.read(stage.Source)
			if err != nil {
				return nil, err
			}
			stage.Name, stage.Source = stage.Source, string(text)
		}
		stages = append(stages, stage)
	}
	return stages, nil
}

// build compiles the shaders and, only if that works, replaces the program.
// What was set on the old one carries over where name and type still agree.
func (p *Program) build() error {
	stages, err := p.stages()
	if err != nil {
		return err
	}
	name, err := p.ctx.CompileProgram(stages...)
	if err != nil {
		return err
	}
	gl.DeleteProgram(p.name)
	p.name, p.label = name, "the program"
	if p.read != nil {
		p.label = stages[len(stages)-1].Name
	}
	if p.shaders.Geometry != "" {
		gl.GetProgramiv(name, gl.GEOMETRY_INPUT_TYPE, &p.geometryInput)
	}
	uniforms := variables(name, gl.UNIFORM)
	p.findUniforms(uniforms)
	p.findTextures(uniforms)
	p.findStorage()
	p.findInputs()
	return nil
}

// GL returns the program's OpenGL name, which Reload changes, or 0 once it is closed.
func (p *Program) GL() uint32 { return zero.IfNil(p).name }

func (p *Program) check() error { return zero.IfNil(p).object.check() }

// Dispatch runs a compute program over x by y by z work groups. Later OpenGL
// commands see what it wrote.
func (p *Program) Dispatch(x, y, z int) error { return failed("dispatch", p.dispatch(x, y, z)) }

func (p *Program) dispatch(x, y, z int) error {
	if err := p.check(); err != nil {
		return err
	}
	if p.shaders.Compute == "" {
		return fmt.Errorf("%w: %s has no compute shader: use Draw", ErrInput, p.label)
	}
	for axis, n := range [...]int{x, y, z} {
		if limit := p.ctx.IndexedInt(gl.MAX_COMPUTE_WORK_GROUP_COUNT, axis); n < 0 || n > int(limit) {
			return fmt.Errorf("%d work groups along %c is %w: the limit is %d", n, "xyz"[axis], ErrRange, limit)
		}
	}
	if err := p.checkResources(); err != nil {
		return err
	}
	defer p.ctx.UseProgram(p.name).Restore()
	p.bindResources()
	defer p.restoreResources()
	gl.DispatchCompute(uint32(x), uint32(y), uint32(z))
	return nil
}

// Close deletes the program and stops watching its files.
func (p *Program) Close() error {
	if p == nil {
		return nil
	}
	if err := p.release(p.check(), p.free); err != nil {
		return failed("close program", err)
	}
	return failed("close program", p.watcher.Close())
}

func (p *Program) free() {
	gl.DeleteProgram(p.name)
	gl.DeleteVertexArrays(1, &p.vertexArray)
}
