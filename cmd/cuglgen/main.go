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

	"github.com/go-cugl/cugl/internal/compile"
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: cuglgen FILE.cu...\n\nWrites FILE.cu.ptx beside each file, for kernels.LoadFS or kernels.Load.")
	}
	if flag.Parse(); flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	for _, path := range flag.Args() {
		if err := generate(path); err != nil {
			fmt.Fprintln(os.Stderr, "cuglgen:", err)
			os.Exit(1)
		}
	}
}

func generate(path string) error {
	source, err := compile.ReadSource(compile.Beside(path), filepath.Base(path))
	if err != nil {
		return err
	}
	return compile.WriteArtefact(source, path+compile.Suffix)
}
