package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/go-cugl/cugl/cmd/cugl/internal/attach"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/wire"
)

// publications is what attach lists.
type publications []publication

// publication is a name. One that is in pieces has the process and the frame of its first.
type publication struct {
	Name string `json:"name"`
	process
	Arrays   []publishedArray   `json:"arrays"`
	Controls []publishedControl `json:"controls,omitempty"`
	Numbers  map[string]number  `json:"numbers,omitempty"`
	Pieces   []publishedPiece   `json:"pieces,omitempty"`
	Error    string             `json:"error,omitempty"`
}

type process struct {
	PID    int    `json:"pid"`
	Frames uint64 `json:"frames"`
	Step   int64  `json:"step"`
	Time   number `json:"time"`
	Card   string `json:"card"`
}

// publishedPiece has its axes as (z, y, x).
type publishedPiece struct {
	process
	Index  int    `json:"index"`
	Count  int    `json:"count"`
	Offset []int  `json:"offset,omitempty"`
	Size   []int  `json:"size,omitempty"`
	Whole  []int  `json:"whole,omitempty"`
	Ghost  []int  `json:"ghost,omitempty"`
	Error  string `json:"error,omitempty"`

	name string
}

type publishedPart struct {
	Type     string `json:"type"`
	Shape    []int  `json:"shape"`
	Kind     string `json:"kind"`
	Constant bool   `json:"constant,omitempty"`

	shape string
}

type publishedArray struct {
	Name string `json:"name"`
	publishedPart
	Spacing  [3]float64      `json:"spacing"`
	Affine   [3][4]number    `json:"affine,omitzero"`
	Title    string          `json:"title,omitempty"`
	Units    string          `json:"units,omitempty"`
	Style    json.RawMessage `json:"style,omitempty"`
	Channels []string        `json:"channels,omitempty"`
	Parts    []publishedPart `json:"parts,omitempty"`
	Error    string          `json:"error,omitempty"`
}

type publishedControl struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	Value number `json:"value"`
	Low   number `json:"low"`
	High  number `json:"high"`
	Step  number `json:"step"`
}

func listPublished(asJSON bool) error {
	found, err := subscribe.List(2 * time.Second)
	if err != nil {
		return err
	}
	if len(found) == 0 && !asJSON {
		fmt.Fprintln(os.Stderr, "cugl: nothing is published; cugl attach --help shows how to")
		return nil
	}
	all := publications{}
	for len(found) > 0 {
		count := 1
		for count < len(found) && found[count].Name == found[0].Name {
			count++
		}
		all, found = append(all, describeName(found[:count])), found[count:]
	}
	return printResult(all, asJSON)
}

// describeName takes a name's publisher, or all its pieces.
func describeName(found []subscribe.Publication) publication {
	slices.SortStableFunc(found, func(a, b subscribe.Publication) int { return cmp.Compare(a.Newest.Piece.Index, b.Newest.Piece.Index) })
	first := &found[max(slices.IndexFunc(found, func(p subscribe.Publication) bool { return p.Err == nil && p.Newest.Count > 0 }), 0)]
	out, m := publication{Name: first.Name, process: describeProcess(first), Arrays: []publishedArray{}}, &first.Newest
	var blocks []wire.Piece
	for i := range found {
		p := &found[i]
		if p.Piece != "" {
			out.Pieces = append(out.Pieces, describePiece(p))
		}
		if p.Newest.Piece != (wire.Piece{}) {
			blocks = append(blocks, p.Newest.Piece)
		}
	}
	if err := cmp.Or(first.Err, subscribe.Misfit(blocks)); err != nil {
		out.Error = err.Error()
	}
	for _, l := range m.Layers() {
		out.Arrays = append(out.Arrays, describeArray(m, l))
	}
	for _, c := range first.Controls {
		kind := map[wire.ControlKind]string{wire.Slider: "slider", wire.Switch: "switch", wire.Button: "button"}[c.Kind]
		out.Controls = append(out.Controls, publishedControl{c.Name.String(), kind, number(c.Value), number(c.Low), number(c.High), number(c.Step)})
	}
	out.Numbers = map[string]number{}
	for _, n := range m.Numbers() {
		out.Numbers[n.Name.String()] = number(n.Value)
	}
	return out
}

func describeProcess(p *subscribe.Publication) process {
	m := &p.Newest
	return process{p.PID, m.Sequence, m.Step, number(m.Time), m.Card.Address()}
}

func describePiece(p *subscribe.Publication) publishedPiece {
	piece := p.Newest.Piece
	out := publishedPiece{process: describeProcess(p), Index: piece.Index, Count: piece.Count, name: piece.String()}
	axes := func(v [3]int) []int { return []int{v[2], v[1], v[0]} }
	switch {
	case p.Err != nil:
		out.Error, out.name = p.Err.Error(), "a piece: "+p.Err.Error()
	case piece == wire.Piece{}:
		out.name = "a piece with no frame yet"
	case piece.HasBlock():
		out.Offset, out.Size, out.Whole, out.Ghost = axes(piece.Offset), axes(piece.Size), axes(piece.Whole), axes(piece.Ghost)
		out.name += fmt.Sprintf(": %s of %s", wire.Axes(piece.Size), wire.Axes(piece.Whole))
	}
	return out
}

func describePart(a *wire.Array, kind wire.Kind) publishedPart {
	return publishedPart{a.Type.String(), a.Lengths(), kind.String(), a.IsConstant(), a.ShapeText()}
}

func describeArray(m *wire.Message, l wire.Layer) publishedArray {
	a := &l[0]
	form, err := attach.FormOf(l, m.Piece.HasBlock())
	out := publishedArray{Name: string(wire.Text(a.Name[:])), publishedPart: describePart(a, form.Kind), Spacing: a.Spacing, Title: a.Title, Units: a.Units}
	for row, numbers := range a.Affine {
		for column, n := range numbers {
			out.Affine[row][column] = number(n)
		}
	}
	if json.Valid([]byte(a.Style)) {
		out.Style = json.RawMessage(a.Style)
	}
	if a.Channels != "" {
		out.Channels = strings.Split(a.Channels, "\n")
	}
	for i := 1; i < len(l); i++ {
		out.Parts = append(out.Parts, describePart(&l[i], l[i].Kind))
	}
	if err = cmp.Or(err, attach.CheckCompany(m, a)); err != nil {
		out.Error = err.Error()
	}
	return out
}

// String quotes the program's own text, which could otherwise command a terminal.
func (a publishedArray) String() string {
	if a.Error != "" {
		return a.Name + ": " + a.Error
	}
	text := fmt.Sprintf("%s: %s, %s %s", a.Name, a.Kind, a.Type, a.shape)
	for _, part := range a.Parts {
		text += fmt.Sprintf(", %s %s", part.Kind, part.shape)
	}
	if a.Title != "" {
		text += fmt.Sprintf(", %.60q", a.Title)
	}
	if a.Units != "" {
		text += fmt.Sprintf(", in %.20q", a.Units)
	}
	return text
}

// lines are those of the table's last column.
func (p *publication) lines() (lines []string) {
	if p.Error != "" {
		lines = append(lines, p.Error)
	}
	for _, a := range p.Arrays {
		lines = append(lines, a.String())
	}
	for _, c := range p.Controls {
		lines = append(lines, fmt.Sprintf("%s %q", c.Kind, c.Name)+map[string]string{
			"slider": fmt.Sprintf(" = %.6g, from %.6g to %.6g", c.Value, c.Low, c.High), "switch": fmt.Sprint(" = ", c.Value != 0),
		}[c.Kind])
	}
	for _, name := range slices.Sorted(maps.Keys(p.Numbers)) {
		lines = append(lines, fmt.Sprintf("number %q = %.6g", name, p.Numbers[name]))
	}
	return lines
}

func (p process) columns() string {
	if p.Frames == 0 {
		return fmt.Sprintf("%d\t\t\t\t", p.PID)
	}
	return fmt.Sprintf("%d\t%d\t%d\t%.6g\t%s", p.PID, p.Frames, p.Step, p.Time, map[bool]string{false: "host", true: "card"}[p.Card != ""])
}

func (all publications) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(columns ...string) { _, _ = fmt.Fprintln(table, strings.Join(columns, "\t")) } // a Builder does not fail
	row("NAME\tPID\tFRAMES\tSTEP\tTIME\tMEMORY\tARRAYS")
	for _, p := range all {
		row(p.Name, p.columns(), strings.Join(p.lines(), "\n\t\t\t\t\t\t"))
		for _, piece := range p.Pieces {
			row("", piece.columns(), piece.name)
		}
	}
	_ = table.Flush()
	return strings.TrimSuffix(text.String(), "\n")
}

func completePublished(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		found, _ := subscribe.List(0) // a shell has no place for an error
		for _, p := range found {
			names = append(names, p.Name)
		}
	}
	return slices.Compact(names), cobra.ShellCompDirectiveNoFileComp
}
