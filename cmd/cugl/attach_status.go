package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-cugl/cugl/internal/subscribe"
)

// statusInterval keeps the status readable, and most frames from allocating.
const statusInterval = 100 * time.Millisecond

// feedStatus is what a feed has to tell the user, and what it has told.
type feedStatus struct {
	now, told       feedState
	toldAt, faultAt time.Time
	remark          string          // the last that was printed
	warned          map[string]bool // arrays, by name
}

type feedState struct {
	// These are of the frame that is shown.
	step      int64
	time      float64
	skipped   string
	shownLife int // 0 before the first

	presence subscribe.Presence
	life     int
	fault    string // of its pieces
	more     bool   // a producer that is gone has left a frame to show
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }

// noteShown takes the reasons for the arrays that are not shown, each on a line.
func (f *feed) noteShown(frame *subscribe.Frame, skipped error) {
	s := &f.status.now
	s.step, s.time, s.skipped = frame.Step, frame.Time, ""
	if _, s.shownLife = f.producer(); skipped != nil {
		s.skipped = oneLine(skipped)
	}
	f.warnEach(skipped)
}

// warnEach is warn for each of an error's lines.
func (f *feed) warnEach(err error) {
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		f.warn(line)
	}
}

// warn prints a line that starts with an array's name and a colon, once for each array.
func (f *feed) warn(line string) {
	name, _, _ := strings.Cut(line, ":")
	if f.status.warned == nil {
		f.status.warned = map[string]bool{}
	}
	if !f.status.warned[name] {
		f.status.warned[name] = true
		fmt.Fprintln(os.Stderr, "cugl:", line)
	}
}

// tell brings the status up to date if it is older than the interval, and
// prints it if more than the frame has changed.
func (f *feed) tell(interval time.Duration) {
	status, s := &f.status, &f.status.now
	if s.presence, s.life = f.producer(); !f.inPieces() || time.Since(status.faultAt) >= interval {
		s.fault, status.faultAt = f.fault(), time.Now()
	}
	s.more = s.presence == subscribe.Absent && f.subscriber.HasMore()
	if !status.toldAt.IsZero() && (*s == status.told || time.Since(status.toldAt) < interval) {
		return
	}
	text := waitingFor(f.name, s.presence, s.fault)
	remark := text
	if s.shownLife > 0 {
		remark = s.remark()
		text = f.name + s.moment() + remark
	}
	if remark != status.remark {
		fmt.Fprintln(os.Stderr, "cugl:", text)
	}
	if s.skipped != "" {
		text += "; " + s.skipped
	}
	if remark != "" || s.skipped != "" {
		f.viewer.SetAlert(text)
	} else {
		f.viewer.SetStatus(text)
	}
	status.told, status.toldAt, status.remark = *s, time.Now(), remark
}

func (s *feedState) moment() (text string) {
	if s.step != 0 {
		text += fmt.Sprint(", step ", s.step)
	}
	if s.time != 0 {
		text += fmt.Sprintf(", time %.6g", s.time)
	}
	return text
}

// remark says what has become of the producer since the frame that is shown.
func (s *feedState) remark() string {
	switch current := s.life == s.shownLife; {
	case s.fault != "":
		return ": " + s.fault
	case s.more:
		return ": the producer is gone, and one more step shows its last frame"
	case s.presence == subscribe.Absent && current:
		return ": the producer is gone, and this is its last frame"
	case s.presence != subscribe.Running:
		return ": " + s.presence.String()
	case !current:
		return ": a new producer is running, and this frame is from an earlier one"
	}
	return ""
}

func waitingFor(name string, presence subscribe.Presence, fault string) string {
	if fault != "" {
		return fmt.Sprintf("waiting for %s: %s", name, fault)
	} else if presence == subscribe.Absent || presence == subscribe.Running {
		return "waiting for " + name
	}
	return fmt.Sprintf("waiting for %s: %v", name, presence)
}

func (f *feed) timedOut(timeout time.Duration) error {
	switch presence, _ := f.producer(); {
	case f.fault() != "":
		return fmt.Errorf("%s gave no frame in %v: %s", f.name, timeout, f.fault())
	case presence == subscribe.Running:
		return fmt.Errorf("the producer of %s has finished no frame in %v", f.name, timeout)
	case presence != subscribe.Absent:
		return fmt.Errorf("%s gave no frame in %v: %v", f.name, timeout, presence)
	}
	return fmt.Errorf("no program has published %s in %v; cugl attach lists the names", f.name, timeout)
}

// missed ends the line that says how many frames were recorded.
func (f *feed) missed(recorded int) string {
	var parts []string
	if f.first > 1 {
		parts = append(parts, fmt.Sprint(f.first-1, " before them"))
	}
	if between := int(f.sequence-f.first) + 1 - recorded; between > 0 {
		parts = append(parts, fmt.Sprint(between, " between them"))
	}
	if len(parts) == 0 {
		return ""
	}
	return ", and missed " + strings.Join(parts, " and ") + "; to get every one, publish with wait=True and make the recorder its first viewer"
}
