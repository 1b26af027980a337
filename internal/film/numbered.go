package film

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/film/video"
)

// numberField is the place in a picture's name for its number.
var numberField = regexp.MustCompile(`%(0[1-9])?d`)

// numbered is a sequence of pictures, which must not run on into an older one.
type numbered struct {
	folder, prefix, field, suffix string
	overwrite                     bool
	flag                          string // that sets overwrite
	older                         []int  // the numbers that were there before, ascending
	planned                       int    // how many pictures there will be at least
}

// findNumbered looks for the pictures that have the pattern's names already.
func findNumbered(pattern string, overwrite bool) (*numbered, error) {
	folder, base := filepath.Split(pattern)
	at := numberField.FindStringIndex(base)
	n := &numbered{folder: folder, prefix: base[:at[0]], field: base[at[0]:at[1]], suffix: base[at[1]:], overwrite: overwrite, flag: "--overwrite"}
	if err := atomicfile.Check(n.name(0)); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder + ".")
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		number, is := n.numberOf(entry.Name())
		if !is {
			continue
		}
		if !entry.Type().IsRegular() {
			if err := atomicfile.Check(n.name(number)); err != nil {
				return nil, err
			}
		}
		n.older = append(n.older, number)
	}
	slices.Sort(n.older)
	return n, nil
}

func (n *numbered) name(number int) string {
	return n.folder + n.prefix + fmt.Sprintf(n.field, number) + n.suffix
}

func (n *numbered) numberOf(base string) (number int, is bool) {
	number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(base, n.prefix), n.suffix))
	return number, err == nil && number >= 0 && n.name(number) == n.folder+base
}

// olderFrom lists the older pictures with that number or a greater one.
func (n *numbered) olderFrom(number int) []int {
	i, _ := slices.BinarySearch(n.older, number)
	return n.older[i:]
}

func (n *numbered) hasOlder(number int) bool {
	_, has := slices.BinarySearch(n.older, number)
	return has
}

func (n *numbered) describe(numbers []int) string {
	if len(numbers) == 1 {
		return n.name(numbers[0])
	}
	return n.name(numbers[0]) + " to " + n.name(numbers[len(numbers)-1])
}

func (n *numbered) plan(count int) error {
	n.planned = count
	if stale := n.olderFrom(count); len(stale) > 0 && !n.overwrite {
		return fmt.Errorf("%s would be left over from an older sequence: choose another name, or replace it all with %s", n.describe(stale), n.flag)
	}
	return nil
}

// write removes nothing until there is a new picture.
func (n *numbered) write(pictures func(store func(file []byte) error) error) error {
	count := 0
	err := pictures(func(file []byte) error {
		if err := atomicfile.WriteBytes(n.name(count), file); err != nil {
			return err
		}
		if count++; count > 1 {
			return nil
		}
		return n.removeOlder(n.planned)
	})
	if count == 0 || err == nil && count >= n.planned {
		return err
	}
	if err == nil { // the program stopped early
		if err = n.removeOlder(count); err != nil || len(n.olderFrom(count)) == 0 {
			return err
		}
		err = fmt.Errorf("%d frames were planned", n.planned)
	}
	err = fmt.Errorf("%w; the pictures from %s hold %s", errors.Join(err, n.removeOlder(count)), n.name(0), video.Count(count))
	if stale := n.olderFrom(count); len(stale) > 0 {
		return fmt.Errorf("%w, and an older sequence has left %s", err, n.describe(stale))
	}
	return err
}

// removeOlder does nothing without --overwrite.
func (n *numbered) removeOlder(from int) (err error) {
	if !n.overwrite {
		return nil
	}
	stale := n.olderFrom(from)
	for _, number := range stale {
		if failure := os.Remove(n.name(number)); !errors.Is(failure, fs.ErrNotExist) {
			err = cmp.Or(err, failure)
		}
	}
	if err == nil {
		n.older = n.older[:len(n.older)-len(stale)]
	}
	return err
}
