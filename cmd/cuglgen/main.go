// Command cuglgen compiles each NAME.cu to NAME.cu.ptx, which holds its source,
// PTX, hash and signatures. It needs NVRTC but no card.
//
//	//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen step.cu
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/go-cugl/cugl/internal/compile"
)

// request is what the flags say about every file.
type request struct {
	compile.Options
	instances []string
}

func main() {
	var r request
	list := func(name string, values *[]string, usage string) {
		flag.Func(name, usage, func(value string) error { *values = append(*values, value); return nil })
	}
	list("I", &r.Include, "look for included files in `FOLDER`")
	list("D", &r.Defines, "define a macro, as `NAME[=VALUE]`")
	list("flag", &r.Flags, "give the compiler an `OPTION`, such as --use_fast_math or -arch=sm_80")
	list("link", &r.Link, "compile `FILE.cu` with the source")
	list("instance", &r.instances, "compile a template's instance, by a `NAME` such as \"reduce<float, 256>\"")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: cuglgen [FLAGS] FILE.cu...\n\nWrites FILE.cu.ptx beside each file, for kernels.LoadFS or kernels.Load. Flags may be repeated.")
		flag.PrintDefaults()
	}
	var paths []string
	for args := splitJoined(os.Args[1:]); len(args) > 0; {
		_ = flag.CommandLine.Parse(args) // it exits on an error
		if args = flag.Args(); len(args) > 0 {
			paths, args = append(paths, args[0]), args[1:]
		}
	}
	if len(paths) == 0 {
		flag.Usage()
		os.Exit(2)
	}
	for _, path := range paths {
		if err := r.generate(path); err != nil {
			fmt.Fprintln(os.Stderr, "cuglgen:", err)
			os.Exit(1)
		}
	}
}

// splitJoined lets -Ilib and -DN=4 be written as for a compiler.
func splitJoined(args []string) (split []string) {
	for i, arg := range args {
		if joinedFlag.MatchString(arg) && (i == 0 || args[i-1] != "-flag") {
			arg = arg[:2] + "=" + arg[2:]
		}
		split = append(split, arg)
	}
	return split
}

var joinedFlag = regexp.MustCompile(`^-[ID][^=]`)

func (r request) generate(path string) error {
	options, err := r.Settle(compile.RelativeTo(path))
	if err != nil {
		return err
	}
	source, err := options.Read(compile.Beside(path), filepath.Base(path))
	if err != nil {
		return err
	}
	complete, err := source.WithInstances(r.instances...)
	if err != nil {
		return fmt.Errorf("%w; the templates are %v", err, source.Templates())
	}
	return compile.WriteArtefact(complete, path+compile.Suffix)
}
