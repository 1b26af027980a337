package live_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/live"
)

func (g *goProducer) steer(step int) error {
	p, number := g.publisher, map[bool]float64{true: 1}
	return p.PublishFrame(nil, live.Frame{Step: step, Arrays: []live.Array{{Name: "a", Data: square(0, 0, 0, 0)}}, Numbers: []live.Number{
		{Name: "ν", Value: must(p.Slider("viscosity ν", live.SliderOptions{Value: 0.5, High: 1})).Value()},
		{Name: "n", Value: must(p.Slider("rounds", live.SliderOptions{Value: 3, Low: 1, High: 8, Step: 2})).Value()},
		{Name: "on", Value: number[must(p.Switch("heat", true)).On()]},
		{Name: "pressed", Value: number[must(p.Button("reset")).Pressed()]},
	}})
}

func (s subject) steering(t *testing.T) {
	p, v, name := s.pair(t)
	step := 0
	reads := func(want string) {
		t.Helper()
		step++
		p.do("steer", step)
		f := v.until("a step", func(f *subscribe.Frame) bool { return f != nil && f.Step == int64(step) })
		devicetest.Equal(t, []string{fmt.Sprint(f.Numbers())}, []string{want})
	}
	sees := func(v *viewer, want ...float64) {
		t.Helper()
		v.until(fmt.Sprint("the controls to be ", want), func(*subscribe.Frame) bool {
			return slices.EqualFunc(v.Controls(), want, func(c wire.Control, value float64) bool { return c.Value == value })
		})
	}
	label := func(name string) wire.Label { return must(wire.NewLabel(name)) }
	reads("[{ν 0.5} {n 3} {on 1} {pressed 0}]")
	devicetest.Equal(t, []string{fmt.Sprint(v.Controls())}, []string{"[{viscosity ν 1 0 1 0 0.5} {rounds 1 1 8 2 3} {heat 2 0 0 0 1} {reset 3 0 0 0 0}]"})

	// Another viewer sees the change although no frame comes, and the values outlast the one that set them.
	other := view(t, name, s.device)
	sees(other, 0.5, 3, 1, 0)
	devicetest.Check(t, other.Set(label("viscosity ν"), 0.25), other.Set(label("rounds"), 8), other.Set(label("heat"), 0),
		other.Set(label("reset"), 1), other.Set(label("reset"), 1))
	if other.Set(label("heat"), 2) == nil || other.Set(label("cold"), 1) == nil {
		t.Error("a viewer sent what was not declared")
	}
	sees(v, 0.25, 7, 0, 2)
	devicetest.Check(t, other.Close())
	for _, pressed := range []int{1, 1, 0} {
		reads(fmt.Sprintf("[{ν 0.25} {n 7} {on 0} {pressed %d}]", pressed))
	}

	unchecked := dial(t, name)
	defer unchecked.Close()
	for _, r := range []wire.Request{
		wire.SetControl(0, math.NaN()), wire.SetControl(0, 1.5), wire.SetControl(0, math.Inf(-1)), wire.SetControl(2, 0.5),
		wire.SetControl(3, 7), wire.SetControl(4, 1), wire.SetControl(-1, 1), {Verb: 99}, wire.SetControl(1, 4.5),
	} {
		devicetest.Check(t, unchecked.Request(r))
	}
	sees(v, 0.25, 5, 0, 2)
	reads("[{ν 0.25} {n 5} {on 0} {pressed 0}]")
}

func TestBadControlsAreRefused(t *testing.T) {
	p, _ := publisher(t, live.Options{})
	for why, opts := range map[string]live.SliderOptions{
		"low below its high": {}, "finite": {High: math.Inf(1)}, "value 2": {Value: 2, High: 1}, "step -1": {High: 1, Step: -1},
	} {
		devicetest.Refused(t, devicetest.Err(p.Slider("a", opts)), cudamem.ErrInvalid, `"a"`, why)
	}
	devicetest.Refused(t, devicetest.Err(p.Button("")), cudamem.ErrInvalid, "1 to 63")
	var err error
	for i := range wire.MaxControls {
		err = errors.Join(err, devicetest.Err(p.Button(fmt.Sprint(i))))
	}
	devicetest.Check(t, err)
	devicetest.Refused(t, devicetest.Err(p.Switch("0", true)), cudamem.ErrInvalid, "another kind")
	devicetest.Refused(t, devicetest.Err(p.Button("more")), cudamem.ErrInvalid, "already 64")
}
