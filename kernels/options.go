package kernels

import "github.com/go-cugl/cugl/internal/compile"

// An Option says how a source is compiled. Its paths start where the source's
// own does: in the working directory, or for [LoadFS] at the root of the files.
type Option func(*request)

type request struct {
	compile.Options
	instances []string
}

// Include adds folders in which included files are looked for, as nvcc's -I does.
func Include(folders ...string) Option {
	return func(r *request) { r.Include = append(r.Include, folders...) }
}

// Define adds macros, each NAME or NAME=VALUE, as nvcc's -D does.
func Define(macros ...string) Option {
	return func(r *request) { r.Defines = append(r.Defines, macros...) }
}

// Flags adds compiler options, such as "--use_fast_math" or "-std=c++20".
func Flags(flags ...string) Option {
	return func(r *request) { r.Flags = append(r.Flags, flags...) }
}

// Link adds the functions, variables and kernels of other .cu files. They are
// compiled as one text with the source.
func Link(files ...string) Option {
	return func(r *request) { r.Link = append(r.Link, files...) }
}

// Instances compiles instances of kernel templates, such as "reduce<float, 256>",
// with the rest of the source. [Module.Kernel] would compile it again for each.
func Instances(names ...string) Option {
	return func(r *request) { r.instances = append(r.instances, names...) }
}

// settle gathers the options. Relative turns a path into one from the source's folder.
func settle(options []Option, relative func(string) (string, error)) (r request, err error) {
	for _, option := range options {
		if option != nil {
			option(&r)
		}
	}
	r.Options, err = r.Settle(relative)
	return r, err
}
