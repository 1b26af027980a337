package video

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// ffmpeg is one run of the program.
type ffmpeg struct {
	*exec.Cmd
	complaints strings.Builder
}

func newFFmpeg(arguments []string) *ffmpeg {
	f := &ffmpeg{Cmd: exec.Command("ffmpeg", append([]string{"-v", "error", "-nostdin", "-y"}, arguments...)...)}
	f.Env = append([]string{"MALLOC_ARENA_MAX=4"}, os.Environ()...) // 64 MiB for each thread would use up a ulimit -v
	f.Stderr = &f.complaints
	f.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // it can then finish the file after cugl's group is killed
	return f
}

// start leaves signals to cugl, since a batch scheduler sends them to every process
// of a job. ffmpeg ends with its input. It would undo ignoring them, but it inherits
// this thread's mask. With SIGXFSZ blocked, a limit on file size is an error with a message.
func (f *ffmpeg) start() error {
	var blocked, before unix.Sigset_t
	for _, s := range []syscall.Signal{unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGXFSZ} {
		blocked.Val[0] |= 1 << (s - 1)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.PthreadSigmask(unix.SIG_BLOCK, &blocked, &before); err != nil {
		return err
	}
	return errors.Join(f.Start(), unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil))
}

// reason explains, after Wait, why a file is not as it should be.
func (f *ffmpeg) reason() error {
	if f.ProcessState.ExitCode() < 0 {
		return fmt.Errorf("ffmpeg: %v", f.ProcessState)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(f.complaints.String()), "\n")
	return fmt.Errorf("ffmpeg: %s", cmp.Or(first, "it left the file incomplete, with "+f.ProcessState.String()))
}
