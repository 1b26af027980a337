// Package videotest reads videos back with ffmpeg's own tools, and puts ffmpeg under strain.
package videotest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
)

// Each runs test for each kind of video.
func Each(t *testing.T, test func(t *testing.T, extension string)) {
	t.Helper()
	gltest.NeedProgram(t, "ffmpeg")
	for _, extension := range []string{".mp4", ".webm", ".mov"} {
		t.Run(extension[1:], func(t *testing.T) { test(t, extension) })
	}
}

// Corners decodes the top left pixel of each frame. Any complaint fails the test.
func Corners(t *testing.T, path string) (pixels [][3]byte) {
	t.Helper()
	var complaints bytes.Buffer
	decoder := exec.Command("ffmpeg", "-v", "error", "-i", "file:"+path, "-sws_flags", "accurate_rnd+full_chroma_int",
		"-vf", "format=rgb24,crop=1:1:0:0", "-f", "rawvideo", "-")
	decoder.Stderr = &complaints
	data, err := decoder.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("decoding %s: %v: %s", path, err, &complaints)
	}
	for ; len(data) > 0; data = data[3:] {
		pixels = append(pixels, [3]byte(data))
	}
	return pixels
}

// Probe gives ffprobe's answer for entries such as format=duration, or nothing if it has none.
func Probe(path, entries string) string {
	answer, _ := exec.Command("ffprobe", "-v", "quiet", "-count_packets", "-show_entries", entries, "-of", "csv=p=0", "file:"+path).Output()
	return strings.Trim(string(answer), ",\n")
}

var claim = regexp.MustCompile(`; (.*) holds (\d+) frames?`)

// Kept finds in a message which file holds how many frames.
func Kept(t *testing.T, message string) (path string, frames int) {
	t.Helper()
	found := claim.FindStringSubmatch(message)
	if found == nil {
		t.Fatalf("%q does not say what is kept", message)
	}
	return found[1], devicetest.Must(strconv.Atoi(found[2]))
}

// Cramped is a PATH on which ffmpeg's writes fail past a size, as on a full
// disk. That holds for those of its runs that have the word in an argument.
func Cramped(t *testing.T, size int64, word string) string {
	t.Helper()
	folder, program := t.TempDir(), devicetest.Must(exec.LookPath("ffmpeg"))
	script := fmt.Sprintf("#!/bin/sh\ntrap '' XFSZ\ncase \"$*\" in *%s*) exec prlimit --fsize=%d '%s' \"$@\";; esac\nexec '%[3]s' \"$@\"\n", word, size, program)
	devicetest.Check(t, os.WriteFile(filepath.Join(folder, "ffmpeg"), []byte(script), 0o777))
	return folder + ":" + os.Getenv("PATH")
}

// Names lists a folder.
func Names(folder string) (names []string) {
	for _, entry := range devicetest.Must(os.ReadDir(folder)) {
		names = append(names, entry.Name())
	}
	return names
}
