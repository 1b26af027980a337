package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/driver/cuda"
)

type report struct {
	Machine    machine     `json:"machine"`
	Benchmarks []benchmark `json:"benchmarks"`
}

type machine struct {
	Cards  []string `json:"cards"`
	Driver string   `json:"driver,omitzero"`
	CUDA   string   `json:"cuda,omitzero"`
	CPU    string   `json:"cpu"`
}

// describeMachine leaves out what it cannot learn.
func describeMachine() machine {
	m := machine{Cards: []string{}}
	devices, _ := cudamem.Devices()
	for _, d := range devices {
		if d.CUDA {
			m.Cards = append(m.Cards, d.Name)
		} else {
			m.CPU = d.Name
		}
	}
	if major, minor, err := cuda.Version(); err == nil {
		m.CUDA = fmt.Sprintf("%d.%d", major, minor)
	}
	if versions, err := exec.Command("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader").Output(); err == nil {
		m.Driver, _, _ = strings.Cut(string(versions), "\n")
	}
	return m
}

func (m machine) String() string {
	if len(m.Cards) == 0 {
		return "No card; " + m.CPU
	}
	return fmt.Sprintf("%s, driver %s, CUDA %s; %s", strings.Join(m.Cards, ", "), cmp.Or(m.Driver, "unknown"), m.CUDA, m.CPU)
}

// count is the number of benchmarks with a status, or of rows with a verdict.
func (r *report) count(outcome string) (n int) {
	for _, b := range r.Benchmarks {
		if b.Status == outcome {
			n++
		}
		for _, row := range b.Rows {
			if row.Verdict == outcome {
				n++
			}
		}
	}
	return n
}

func (r *report) print(out io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "\n%v\n\n", r.Machine)
	for line := range strings.Lines(r.table()) {
		text.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	fmt.Fprintf(&text, "\n%s%d targets met and %d missed; %d benchmarks skipped and %d failed\n",
		r.notes(), r.count("met"), r.count("missed"), r.count(skipped), r.count(failed))
	_, err := io.WriteString(out, text.String())
	return err
}

func (r *report) table() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	add := func(cells ...string) { _, _ = fmt.Fprintln(columns, strings.Join(cells, "\t")) } // a Builder takes all
	add("Benchmark", "Work", "Result", "Baseline", "Ratio", "Target", "")
	for _, b := range r.Benchmarks {
		name := b.Name
		for _, row := range b.Rows {
			add(append([]string{name}, row.Cells()...)...)
			name = ""
		}
	}
	_ = columns.Flush()
	return text.String()
}

// notes names together the benchmarks that have the same to say.
func (r *report) notes() string {
	var text strings.Builder
	for rest := slices.Clone(r.Benchmarks); len(rest) > 0; {
		first, names := rest[0], []string{}
		rest = slices.DeleteFunc(rest, func(b benchmark) bool {
			same := b.Status == first.Status && slices.Equal(b.Notes, first.Notes)
			if same {
				names = append(names, b.Name)
			}
			return same
		})
		if first.Status != passed || len(first.Notes) > 0 {
			heading := map[string]string{passed: "Note on", skipped: "Skipped", failed: "FAILED"}[first.Status]
			fmt.Fprintf(&text, "%s %s:\n    %s\n\n", heading, strings.Join(names, ", "), strings.Join(first.Notes, "\n    "))
		}
	}
	return text.String()
}

func (r *report) encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
