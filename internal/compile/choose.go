package compile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-cugl/cugl/internal/dl"
	"github.com/go-cugl/cugl/internal/driver"
)

// Card is what code is compiled for.
type Card struct {
	Architecture int // 90 for compute capability 9.0
	Driver       driver.Release
}

// CardOf is the card that has these properties.
func CardOf(p driver.Properties) Card { return Card{10*p.Major + p.Minor, p.Driver} }

// nvrtc is one release of the compiler.
type nvrtc struct {
	library       dl.Library
	release       driver.Release
	architectures []int32 // ascending

	headers        []string // the include folders of a toolkit that suits it, if there is one
	headersRelease driver.Release
}

// installed loads every NVRTC that is found, in the order of preference.
var installed = sync.OnceValues(func() (found []*nvrtc, first error) {
	for _, path := range nvrtcPaths() {
		if n, err := loadNVRTC(path); err != nil {
			first = cmp.Or(first, err)
		} else if !slices.ContainsFunc(found, func(other *nvrtc) bool { return other.release == n.release }) {
			found = append(found, n)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%w: %w; %s", ErrNoCompiler, first, nvrtcAdvice("NVRTC"))
	}
	return found, nil
})

func loadNVRTC(path string) (*nvrtc, error) {
	library, err := openNVRTC(path)
	if err != nil {
		return nil, err
	}
	if library.Symbol("nvrtcGetSupportedArchs") == nil {
		return nil, errors.New("the library found is not NVRTC 12 or newer")
	}
	n := &nvrtc{library: library}
	var major, minor, count int32
	n.call("nvrtcVersion", dl.Ref(&major), dl.Ref(&minor))
	n.call("nvrtcGetNumSupportedArchs", dl.Ref(&count))
	n.release, n.architectures = driver.Release(1000*major+10*minor), make([]int32, count)
	n.call("nvrtcGetSupportedArchs", dl.Ref(&n.architectures[0]))
	n.headers, n.headersRelease = n.findHeaders()
	return n, nil
}

// suited is the installed releases that have the toolkit's headers, if source needs them and any has.
func suited(source Source) ([]*nvrtc, error) {
	all, err := installed()
	if some := slices.DeleteFunc(slices.Clone(all), func(n *nvrtc) bool { return n.headers == nil }); len(some) > 0 && source.includesAny(needsToolkit) {
		return some, nil
	}
	return all, err
}

// target is a compiler, and the code that it is asked for.
type target struct {
	*nvrtc
	architecture int
	cubin        bool // else PTX
}

func (t target) name() string {
	if t.cubin {
		return fmt.Sprint("sm_", t.architecture)
	}
	return fmt.Sprint("compute_", t.architecture)
}

// targetFor gives a cubin for an architecture that n knows, which any driver of
// its major release loads. For a newer card it gives PTX, which needs a driver
// as new as n.
func (n *nvrtc) targetFor(card Card) (target, error) {
	above, known := slices.BinarySearch(n.architectures, int32(card.Architecture))
	switch {
	case !known && above == 0:
		return target{}, fmt.Errorf("NVRTC %v has dropped compute capability %d.%d", n.release, card.Architecture/10, card.Architecture%10)
	case known && card.Driver.Major() >= n.release.Major():
		return target{n, card.Architecture, true}, nil
	case !known && card.Driver >= n.release:
		return target{n, int(n.architectures[above-1]), false}, nil
	}
	return target{}, fmt.Errorf("NVRTC %v is too new for a driver of CUDA %v", n.release, card.Driver)
}

// choose takes the first NVRTC that gives the card a cubin, or else PTX.
func choose(source Source, card Card) (chosen target, err error) {
	all, err := suited(source)
	if err != nil {
		return target{}, err
	}
	var refusals []string
	for _, n := range all {
		switch t, err := n.targetFor(card); {
		case err != nil:
			refusals = append(refusals, err.Error())
		case t.cubin:
			return t, nil
		default:
			chosen = cmp.Or(chosen, t)
		}
	}
	if chosen.nvrtc == nil {
		return target{}, fmt.Errorf("%w: %s; %s", ErrNoCompiler, strings.Join(refusals, ", and "), nvrtcAdvice("NVRTC 12"))
	}
	return chosen, nil
}

// portable is the target whose PTX the most cards and drivers load.
func portable(source Source) (target, error) {
	all, err := suited(source)
	if err != nil {
		return target{}, err
	}
	oldest := slices.MinFunc(all, func(a, b *nvrtc) int { return cmp.Compare(a.release, b.release) })
	return target{nvrtc: oldest, architecture: max(driver.OldestArchitecture, int(oldest.architectures[0]))}, nil
}

// NVRTCVersion is the release that compiles for a card. For the zero Card it is
// the one that makes artefacts.
func NVRTCVersion(card Card) (string, error) {
	t, err := portable(Source{})
	if card != (Card{}) {
		t, err = choose(Source{}, card)
	}
	if err != nil {
		return "", err
	}
	return t.release.String(), nil
}
