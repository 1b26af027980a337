package main

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// patience is how long work may take before it shows a bar.
const patience = 500 * time.Millisecond

// progress sums the parts of some work, such as a file's reads, into one bar.
type progress struct {
	out             io.Writer // nil while no bar is wanted
	label           string
	showAt          time.Time
	finished, total int64
	bar             *progressbar.ProgressBar
}

// during shows a bar if work, which has total units, is slow and stderr is a terminal.
func (p *progress) during(label string, total int64, work func() error) error {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		*p = progress{out: os.Stderr, label: label, showAt: time.Now().Add(patience), total: total}
	}
	err := work()
	if p.bar != nil {
		_ = p.bar.Finish() // a bar that cannot be drawn spoils nothing
	}
	*p = progress{}
	return err
}

// report takes the state of one part among several.
func (p *progress) report(done, size int64) {
	sum := p.finished + done
	if done == size {
		p.finished = sum
	}
	if p.out == nil || time.Now().Before(p.showAt) {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(p.total, progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(p.label),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(min(sum, p.total))
}
