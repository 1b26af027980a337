package embedded

import (
	"errors"
	"testing"
)

func TestAStepLastsUntilSomethingChanges(t *testing.T) {
	v := open(t, Options{Frames: 9})
	updates, rests, enough := 0, 0, errors.New("enough")
	v.OnPause(func() error {
		switch rests++; rests {
		case 2:
			same(t, updates, 1)
			return v.press(".", false)
		case 4:
			return enough
		}
		return nil
	})
	refused(t, v.Run(func(f *Frame) error {
		if updates++; updates == 1 {
			return v.press(" ", false)
		} else if updates < 5 {
			f.Unchanged()
		}
		return nil
	}), enough)
	same(t, []int{updates, v.drawn}, []int{5, 2})
}
