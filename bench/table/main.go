// Command table runs the benchmarks of some test binaries, and prints the rows that
// they declare with package benchrow as one table. Use it through 'make bench'.
//
// It exits with 1 if a benchmark fails. A missed target is not a failure.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"github.com/go-cugl/cugl/internal/atomicfile"
)

type options struct {
	run, skip *regexp.Regexp
	limit     time.Duration
	json      string
	binaries  []string
}

func main() {
	var o options
	pattern := func(into **regexp.Regexp) func(string) error {
		return func(text string) (err error) {
			*into, err = regexp.Compile(text)
			return err
		}
	}
	flag.Func("run", "run only the benchmarks whose names match this `regexp`", pattern(&o.run))
	flag.Func("skip", "leave out those that match this `regexp`", pattern(&o.skip))
	flag.DurationVar(&o.limit, "limit", 5*time.Minute, "fail a benchmark that takes longer")
	flag.StringVar(&o.json, "json", "", "also write the results to this `file`")
	flag.Parse()
	o.binaries = flag.Args()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := o.tabulate(ctx, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// tabulate prints what was measured, also if the context ends early.
func (o *options) tabulate(ctx context.Context, out, progress io.Writer) error {
	if o.json != "" {
		if err := atomicfile.Check(o.json); err != nil {
			return err
		}
	}
	r, err := o.runAll(ctx, progress)
	if err != nil {
		return err
	}
	if err = r.print(out); o.json != "" {
		err = errors.Join(err, atomicfile.Write(o.json, r.encode))
	}
	if n := r.count(failed); n > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d benchmarks failed", n, len(r.Benchmarks)))
	}
	return errors.Join(err, context.Cause(ctx))
}
