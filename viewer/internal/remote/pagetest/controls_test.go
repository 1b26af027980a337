package pagetest

import (
	"errors"
	"fmt"
	"image"
	"testing"

	"github.com/go-cugl/cugl/viewer"
)

func TestTheProgramsControls(t *testing.T) {
	const markup = `<img src=x onerror="console.error(1)">`
	var (
		gravity     bool
		scheme      int
		label, note string
		calls       string
		drag        *viewer.Series
	)
	call := func(name string) func() error { return func() error { calls += name; return nil } }
	p := serve(t, viewer.Options{}, func(p *program) (err error) {
		drag, err = p.AddPlot(viewer.Plot{Name: "constructor", Units: markup})
		return errors.Join(err,
			p.AddCheckbox(viewer.Checkbox{Name: "__proto__", Value: &gravity}),
			p.AddChoice(viewer.Choice{Name: "Scheme", Value: &scheme, Options: []string{"upwind", markup}}),
			p.AddText(viewer.Text{Name: "Label", Value: &label, Check: func(text string) error {
				return map[string]error{"bad": errors.New("not that one")}[text]
			}}),
			p.AddText(viewer.Text{Name: "Note", Value: &note, ReadOnly: true}),
			p.AddButton(viewer.Button{Name: markup, Press: call("!")}),
			p.OnKey("j", markup, call("j")), p.OverrideKey("s", "Stir", call("s")))
	})
	b := open(t, p.url, desktop)
	b.click("__proto__", markup)
	b.pick("Scheme", markup)
	b.enter("Label", "js run")
	b.keys("js")
	p.until("all arrives", func() bool { return gravity && scheme == 1 && label == "js run" && calls == "!js" })
	b.enter("Label", "bad")
	b.shows("error", "Label: not that one")
	b.reads("Label", "js run")
	b.click("Undo")
	p.until("the text is undone", func() bool { return label == "" })

	p.do(func() error {
		scheme, note = 0, markup
		drag.Add(0, 2)
		drag.Add(4, 6)
		p.RemoveControl("__proto__")
		return errors.Join(p.AddButton(viewer.Button{Name: "Late", Press: call("late")}), p.OnKey("Enter", "Go on", call("enter")))
	})
	b.reads("Scheme", "upwind")
	b.shows("keys", "Go on")
	b.shows("panel", "6 "+markup)
	b.until(fmt.Sprintf(`document.querySelector("output").textContent === %q && !%s`, markup, control("__proto__")))
	b.until(`document.querySelector(".chart path").getAttribute("d") === "M0 1000h0L1000 0"`)
	b.click("Late", "In picture")
	b.keys("\r")
	p.until("late ones work", func() bool { return calls == "!jslateenter" })
	b.sees("the plot's blue line", func(img *image.RGBA) bool {
		for i := 0; i < len(img.Pix); i += 4 {
			if int(img.Pix[i+2]) > int(img.Pix[i])+60 {
				return true
			}
		}
		return false
	})
	if evaluate[bool](b, `document.images.length > 0`) {
		t.Error("a name became markup")
	}
}
