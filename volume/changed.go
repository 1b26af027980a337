package volume

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// ErrChanged means that a file was saved again or deleted after [Open].
var ErrChanged = errors.New("changed after it was opened")

// filesPerCheck keeps a check quick, however many files a volume has.
const filesPerCheck = 1024

// CheckUnchanged gives [ErrChanged] if one of [File.Paths] is no longer the file
// that was opened, so that the header may not describe what a read would find.
// Of more than 1,024 files, each call looks at the next 1,024.
func (f *File) CheckUnchanged() error { return f.opened.check() }

// stamps remember files as they were.
type stamps struct {
	sync.Mutex
	files []stamp
	next  int
	taken time.Time

	rounds  atomic.Int64 // of checkAll that have begun
	verdict error        // of the last
}

type stamp struct {
	path string
	info fs.FileInfo
}

// note leaves out folders, where other files may come and go.
func (s *stamps) note(paths []string) {
	s.taken = time.Now()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			s.files = append(s.files, stamp{path, info})
		}
	}
}

func (s *stamps) check() error {
	s.Lock()
	defer s.Unlock()
	return s.checkNext(min(len(s.files), filesPerCheck))
}

// checkAll looks at every file. Goroutines that wait together share one round.
func (s *stamps) checkAll() error {
	before := s.rounds.Load()
	s.Lock()
	defer s.Unlock()
	if s.rounds.CompareAndSwap(before, before+1) {
		s.verdict = s.checkNext(len(s.files))
	}
	return s.verdict
}

func (s *stamps) checkNext(count int) error {
	for range count {
		was := s.files[s.next]
		switch now, err := os.Stat(was.path); {
		case errors.Is(err, fs.ErrNotExist):
			return fmt.Errorf("%s %w: it was deleted or moved", was.path, ErrChanged)
		case err != nil:
			return err
		case !os.SameFile(was.info, now) || now.Size() != was.info.Size() || !now.ModTime().Equal(was.info.ModTime()):
			return fmt.Errorf("%s %w: it was saved again", was.path, ErrChanged)
		}
		s.next = (s.next + 1) % len(s.files)
	}
	return nil
}
