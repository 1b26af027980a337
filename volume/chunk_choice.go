package volume

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxMembers bounds the groups and arrays that are visited to list the choices.
const maxMembers = 1 << 17

// member is an image or array in a file that holds a tree of them.
type member struct {
	path, alias string
	shape       []int // nil for an image, whatever its arrays
}

// memberTree is a Zarr store or an HDF5 file.
type memberTree interface {
	// has reports whether a path leads to an image or an array.
	has(path string) bool
	members() ([]member, error)
}

// openMember reads Options.Select as PATH, PATH:CHANNEL or, where there is one
// member, CHANNEL. open gets a request whose Select is the channel alone.
func (r *request) openMember(tree memberTree, what string, open func(r *request, path string) (Header, source, error)) (Header, source, error) {
	path, channel, several, err := r.chooseMember(tree, what)
	if err != nil {
		return Header{}, nil, err
	}
	inner := *r
	inner.Select = channel
	h, s, err := open(&inner, path)
	r.offeredChoice, r.levels, r.times = true, inner.levels, inner.times
	if several && errors.Is(err, ErrChoiceNeeded) {
		err = fmt.Errorf("%w; a channel follows its path, as in %.200q", err, path+":0")
	}
	return h, s, err
}

func (r *request) chooseMember(tree memberTree, what string) (path, channel string, several bool, err error) {
	want := strings.TrimSpace(r.Select)
	_, notNumber := strconv.Atoi(want)
	if want != "" && notNumber != nil && tree.has(want) {
		return want, "", true, nil
	}
	before, channel, hasChannel := strings.Cut(want, ":")
	if hasChannel && before != "" && tree.has(before) {
		return before, channel, true, nil
	}
	members, err := tree.members()
	if err != nil {
		return "", "", false, err
	}
	if members = volumeMembers(members); len(members) == 0 {
		return "", "", false, unsupported("it holds no array of numbers with two or more axes")
	}
	choices := make([]choice, len(members))
	for i, m := range members {
		choices[i] = choice{number: i, name: m.path, alias: m.alias}
		if m.shape != nil {
			choices[i].detail = strings.ReplaceAll(strings.Trim(fmt.Sprint(m.shape), "[]"), " ", "x")
		}
	}
	which := *r
	which.Select = before
	i, err := which.choose(what, choices)
	if len(members) == 1 && (err != nil || notNumber == nil) {
		return members[0].path, want, false, nil
	}
	return members[i].path, channel, len(members) > 1, err
}

// volumeMembers leaves out lists, and planes too where there are volumes. Both
// tend to be coordinates, and can still be opened by their paths.
func volumeMembers(members []member) []member {
	least := 2
	if slices.ContainsFunc(members, func(m member) bool { return m.shape == nil || len(m.shape) >= 3 }) {
		least = 3
	}
	return slices.DeleteFunc(members, func(m member) bool { return m.shape != nil && len(m.shape) < least })
}
