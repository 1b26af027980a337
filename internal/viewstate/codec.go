package viewstate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// codec ties a variable to its JSON. Null sets it to its zero value.
// encoding/json alone would let arrays have any length, and names no list's item.
type codec struct {
	write func() any // nil leaves the field out
	read  func(json.RawMessage) error
}

type field struct {
	name string
	codec
}

// object is a JSON object whose absent fields stay as they are.
type object []field

// fieldError is a mistake, with the path to it.
type fieldError struct {
	path string
	err  error
}

func (e *fieldError) Error() string { return strings.TrimPrefix(e.path, ".") + ": " + e.err.Error() }
func (e *fieldError) Unwrap() error { return e.err }

func inField(name string, err error) error { return within("."+name, err) }
func inItem(index int, err error) error    { return within(fmt.Sprintf("[%d]", index), err) }

func within(step string, err error) error {
	if inner, ok := errors.AsType[*fieldError](err); ok {
		return &fieldError{step + inner.path, inner.err}
	} else if err != nil {
		return &fieldError{step, err}
	}
	return nil
}

func want(what string, raw json.RawMessage) error {
	return fmt.Errorf("want %s, not %.40s", what, bytes.Join(bytes.Fields(raw), []byte(" ")))
}

func isNull(raw json.RawMessage) bool { return string(raw) == "null" }

// members reads an object, with its names in lower case.
func members(raw json.RawMessage) (map[string]json.RawMessage, error) {
	var given map[string]json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		return nil, want("an object", raw)
	}
	folded := make(map[string]json.RawMessage, len(given))
	for name, value := range given {
		if _, twice := folded[plain(name)]; twice {
			return nil, fmt.Errorf("%.40q is given twice", plain(name))
		}
		folded[plain(name)] = value
	}
	return folded, nil
}

func plain(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// readEach calls check after each field, so that what it finds is put down to that one.
func (o object) readEach(raw json.RawMessage, check func() error) error {
	given, err := members(raw)
	if err != nil {
		return err
	}
	names := make([]string, len(o))
	for i, f := range o {
		names[i] = f.name
		if value, found := given[plain(f.name)]; found {
			delete(given, plain(f.name))
			if err = f.read(value); err == nil {
				err = check()
			}
			if err != nil {
				return inField(f.name, err)
			}
		}
	}
	if len(given) > 0 {
		return fmt.Errorf("there is no field %.40q; choose from %s", slices.Min(slices.Collect(maps.Keys(given))), strings.Join(names, ", "))
	}
	return nil
}

func (o object) read(raw json.RawMessage) error { return o.readEach(raw, func() error { return nil }) }

func (o object) codec() codec { return codec{func() any { return o }, o.read} }

// MarshalJSON keeps the fields in their order.
func (o object) MarshalJSON() ([]byte, error) {
	var parts [][]byte
	for _, f := range o {
		if f.write == nil {
			continue
		}
		value, err := json.Marshal(f.write())
		if err != nil {
			return nil, inField(f.name, err)
		}
		parts = append(parts, fmt.Appendf(nil, "%q:%s", f.name, value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(","))), nil
}

func scalar[T any](what string, target *T) codec {
	return codec{func() any { return *target }, func(raw json.RawMessage) error {
		var value T
		if json.Unmarshal(raw, &value) != nil {
			return want(what, raw)
		}
		*target = value
		return nil
	}}
}

func boolean(target *bool) codec   { return scalar("true or false", target) }
func number(target *float32) codec { return scalar("a number", target) }

// numbers is an array as long as target.
func numbers[T int | float32 | float64](target []T) codec {
	return codec{func() any { return target }, func(raw json.RawMessage) error {
		var values []*T
		if json.Unmarshal(raw, &values) != nil || values != nil && len(values) != len(target) || slices.Contains(values, nil) {
			return want(fmt.Sprintf("%d numbers", len(target)), raw)
		}
		clear(target)
		for i, value := range values {
			target[i] = *value
		}
		return nil
	}}
}

// converted goes through another type: to gives it, and from takes it.
func converted[T any](as func(*T) codec, to func() T, from func(T) error) codec {
	return codec{
		func() any { return as(new(to())).write() },
		func(raw json.RawMessage) error {
			value := to()
			if err := as(&value).read(raw); err != nil {
				return err
			}
			return from(value)
		},
	}
}

func text(target *string) codec { return scalar("a string", target) }

// choice is an index into names.
func choice[T ~int](target *T, names []string) codec {
	return converted(text, func() string { return names[*target] }, func(name string) error {
		i := slices.Index(names, plain(name))
		if i < 0 && name != "" {
			return fmt.Errorf("there is no %.40q; choose from %s", name, strings.Join(names, ", "))
		}
		*target = T(max(i, 0))
		return nil
	})
}

func items(raw json.RawMessage, most int) (all []json.RawMessage, err error) {
	if json.Unmarshal(raw, &all) != nil {
		return nil, want("a list", raw)
	}
	if len(all) > most {
		return nil, fmt.Errorf("it has %d items, and the limit is %d", len(all), most)
	}
	return all, nil
}

// list is replaced whole.
func list[S ~[]T, T any](target *S, most int, item func(*T) codec) codec {
	return codec{
		func() any {
			all := make([]any, len(*target))
			for i := range all {
				all[i] = item(&(*target)[i]).write()
			}
			return all
		},
		func(raw json.RawMessage) error {
			given, err := items(raw, most)
			all := make(S, len(given))
			for i := 0; i < len(all) && err == nil; i++ {
				err = inItem(i, item(&all[i]).read(given[i]))
			}
			*target = all
			return err
		},
	}
}

// checked has c refuse what check does.
func checked(c codec, check func() error) codec {
	return codec{c.write, func(raw json.RawMessage) error {
		if err := c.read(raw); err != nil {
			return err
		}
		return check()
	}}
}

// writtenAs reads as c does, but writes what write gives.
func writtenAs(c codec, write func() any) codec { return codec{write, c.read} }
