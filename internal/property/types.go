package property

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-gl/mathgl/mgl32"
)

// Bool is true or false.
func Bool() Type[bool] {
	return Type[bool]{Description: Description{Type: "bool"}, Codec: func(b *bool, _ float64) Codec { return Scalar("true or false", b) }}
}

// Number lies between two limits.
func Number[T int | float32 | float64](least, most T) Type[T] {
	d, what := Description{Type: "number", Limits: []float64{Shortest(least), Shortest(most)}}, "a number"
	if _, whole := any(least).(int); whole {
		d.Step, what = 1, "a whole number"
	}
	return Type[T]{
		d,
		func(n *T, _ float64) Codec { return Scalar(what, n) },
		func(n T) error { return Between(n, least, most) },
	}
}

// Shortest is the float64 that is written as n is.
func Shortest[T int | float32 | float64](n T) (wide float64) {
	_, _ = fmt.Sscan(fmt.Sprint(n), &wide) // a number's own text
	return wide
}

// Finite is any finite number.
func Finite() Type[float64] {
	t := Number(-math.MaxFloat64, math.MaxFloat64)
	t.Limits, t.Check = nil, func(n float64) error {
		if math.IsNaN(n) || math.IsInf(n, 0) {
			return fmt.Errorf("%v must be finite", n)
		}
		return nil
	}
	return t
}

// OrZero also accepts the zero value, which stands for the default.
func OrZero[T comparable](t Type[T]) Type[T] {
	check := t.Check
	t.Check = func(value T) error {
		if value == *new(T) {
			return nil
		}
		return check(value)
	}
	return t
}

// OrNull is OrZero where a zero that someone gives must not be taken for the default.
// In JSON only null is that, and a zero is read as nearlyZero, which t may refuse.
func OrNull[T comparable](t Type[T], nearlyZero T) Type[T] {
	nullable := OrZero(t)
	nullable.Codec = func(target *T, size float64) Codec {
		c := t.Codec(target, size)
		write := func() any {
			if *target == *new(T) {
				return nil
			}
			return c.Write()
		}
		return Codec{write, func(raw json.RawMessage) error {
			if err := c.Read(raw); err != nil || IsNull(raw) || *target != *new(T) {
				return err
			}
			*target = nearlyZero
			return t.Check(nearlyZero)
		}}
	}
	return nullable
}

// Optional is a number, or nil for the default.
func Optional(t Type[float64]) Type[*float64] {
	return Type[*float64]{t.Description, func(n **float64, _ float64) Codec { return Scalar("a number", n) }, func(n *float64) error {
		if n == nil {
			return nil
		}
		return t.Check(*n)
	}}
}

// Choice is an index into names.
func Choice[T ~int](names ...string) Type[T] {
	return Type[T]{
		Description{Type: "choice", Choices: names},
		func(i *T, _ float64) Codec { return OneOf(i, names) },
		func(i T) error {
			if i < 0 || int(i) >= len(names) {
				return fmt.Errorf("%d stands for none of %s", int(i), strings.Join(names, ", "))
			}
			return nil
		},
	}
}

// Color is red, green, blue and alpha.
func Color() Type[mgl32.Vec4] {
	return Type[mgl32.Vec4]{
		Description{Type: "color", Limits: []float64{0, 1}},
		func(c *mgl32.Vec4, _ float64) Codec { return Numbers(c[:]) },
		func(c mgl32.Vec4) error { return Fractions(c[:]...) },
	}
}

// Fractions refuses the first number that is not from 0 to 1.
func Fractions(numbers ...float32) error {
	for _, n := range numbers {
		if err := Between(n, 0, 1); err != nil {
			return err
		}
	}
	return nil
}

// Range is two numbers that ascend, from least on if that is finite. Zeros stand for the default.
func Range[T float32 | float64](least float64) Type[[2]T] {
	t := Type[[2]T]{
		Description{Type: "range"},
		func(r *[2]T, _ float64) Codec {
			return WrittenAs(Numbers(r[:]), func() any {
				if *r == [2]T{} {
					return nil
				}
				return *r
			})
		},
		func(r [2]T) error {
			if width := float64(r[1] - r[0]); !(width > 0) || math.IsInf(width, 0) {
				return fmt.Errorf("the low end %v must be finite and below the high end %v", r[0], r[1])
			} else if float64(r[0]) < least {
				return fmt.Errorf("%v must be at least %v", r[0], least)
			}
			return nil
		},
	}
	if !math.IsInf(least, 0) {
		t.Limits = []float64{least, math.MaxFloat32}
	}
	return OrZero(t)
}

// CheckLog refuses a logarithmic range that is set and reaches 0.
func CheckLog(log bool, bounds [2]float64) error {
	if log && bounds != [2]float64{} && bounds[0] <= 0 {
		return fmt.Errorf("a logarithmic range must lie above 0, and this one starts at %v", bounds[0])
	}
	return nil
}

// MaxText is the most characters of a Line.
const MaxText = 256

// Line is one line of text. Its kind is "text", or "volume" for the name of one.
func Line(kind string) Type[string] {
	return Type[string]{Description{Type: kind}, func(text *string, _ float64) Codec { return Text(text) }, func(text string) error {
		if utf8.RuneCountInString(text) > MaxText || strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("it must be one line of at most %d characters", MaxText)
		}
		return nil
	}}
}
