//go:build mpi

package main

import (
	"fmt"
	"image"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/mpitest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
)

// onRanks runs cugl-mpi. more is as for [mpitest.On].
func onRanks(t *testing.T, count int, more ...string) maintest.Env {
	return mpitest.On(t, noDisplay.With(asRank+"=1"), count, more...)
}

// butRank is a wrapper that runs a shell's command first on one rank.
func butRank(rank int, command string) []string {
	return []string{"sh", "-c", fmt.Sprintf(`[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" != %d ] || %s; exec "$@"`, rank, command), "sh"}
}

var wavesSize = [3]int{37, 29, 23}

func wave(x, y, z, phase int) byte {
	return byte(127 + 60*math.Sin(0.31*float64(x+phase)+0.1*float64(z)) + 40*math.Cos(0.27*float64(y)) + 25*math.Sin(0.4*float64(z+x+2*phase)))
}

// waves is a file with a fourth axis of a kind, if it has several phases.
func waves(t *testing.T, name, kind string, phases int, convert func(byte) byte) string {
	n := wavesSize
	header := fmt.Sprintf("dimension: 3\nsizes: %d %d %d", n[0], n[1], n[2])
	if phases > 1 {
		header = fmt.Sprintf("dimension: 4\nsizes: %d %d %d %d\nkinds: domain domain domain %s", n[0], n[1], n[2], phases, kind)
	}
	return named(t, name, header, along(n[0]*n[1]*n[2]*phases, func(i int) byte {
		return convert(wave(i%n[0], i/n[0]%n[1], i/n[0]/n[1]%n[2], 4*(i/n[0]/n[1]/n[2])))
	})...)
}

func plainWaves(t *testing.T) string {
	return waves(t, "waves.nrrd", "", 1, func(b byte) byte { return b })
}

func checkAlike(t *testing.T, what string, got, want *image.RGBA) {
	t.Helper()
	worst, shades := 0, map[byte]bool{}
	for i, b := range want.Pix {
		worst, shades[b] = max(worst, int(max(b, got.Pix[i])-min(b, got.Pix[i]))), true
	}
	if worst > 2 || len(shades) < 12 {
		t.Errorf("%s: the picture, which has %d shades, differs from one process's by %d/255", what, len(shades), worst)
	}
}

func TestMPIRendersWhatOneProcessDoes(t *testing.T) {
	t.Parallel()
	file := plainWaves(t)
	for i, mode := range []string{"--mode composite", "--mode mip", "--mode average", "--iso 150"} {
		for j, camera := range []string{"", "--zoom 9 --azimuth 200"} {
			args := words("render", file, "--size 64x48", mode, camera)
			want := noDisplay.Picture(t, args...)
			for _, count := range [][]int{{2, 5}, {3, 8}}[(i+j)%2] {
				checkAlike(t, fmt.Sprint(count, " ranks, ", mode, " ", camera), onRanks(t, count).Picture(t, args...), want)
			}
			if i+j == 0 {
				checkAlike(t, "1 rank", onRanks(t, 1).Picture(t, args...), want)
			}
		}
	}
}

func TestMPIRendersEveryKindOfFile(t *testing.T) {
	t.Parallel()
	file, store := plainWaves(t), t.TempDir()
	labels := waves(t, "labels.nrrd", "", 1, func(b byte) byte { return max(b, 160)/20 - 8 })
	wall := writeFile(t, "wall.obj", "v 18 0 0\nv 18 30 0\nv 20 10 30\nf 1 2 3\n")
	chunk := func(phase int) string {
		return string(along(2*9*10*11, func(i int) byte { return wave(i%11, i/11%10, i/110, phase) }))
	}
	for name, content := range map[string]string{
		".zattrs": `{"multiscales":[{"axes":[{"name":"c","type":"channel"},{"name":"z"},{"name":"y"},{"name":"x"}],"datasets":[{"path":"0"},
{"path":"1","coordinateTransformations":[{"type":"scale","scale":[1,2,2,2]}]}]}]}`,
		"0/.zarray": `{"zarr_format":2,"shape":[2,18,20,22],"chunks":[2,9,10,11],"dtype":"|u1","order":"C"}`, "0/0.0.0.0": chunk(0),
		"1/.zarray": `{"zarr_format":2,"shape":[2,9,10,11],"chunks":[2,9,10,11],"dtype":"|u1","order":"C"}`, "1/0.0.0.0": chunk(5),
	} {
		devicetest.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(store, name)), 0o777), os.WriteFile(filepath.Join(store, name), []byte(content), 0o666))
	}
	for what, args := range map[string]string{
		"labels and a mesh":       labels + " --labels " + wall,
		"slices":                  file + " --slice x=50% --slice z=30%",
		"the channels of a level": store + " --level 1",
		"one channel":             store + " --level 1 --select 1",
		"the simulation":          "",
	} {
		args := words("render --size 64x48", args)
		checkAlike(t, what, onRanks(t, 3).Picture(t, args...), noDisplay.Picture(t, args...))
	}

	series, folder := waves(t, "series.nrrd", "time", 3, func(b byte) byte { return b }), t.TempDir()
	for name, env := range map[string]maintest.Env{"one": noDisplay, "many": onRanks(t, 3)} {
		if r := env.Run(t, "render", series, "--size", "64x48", "-o", folder+"/"+name+"%d.png"); r.Exit != 0 {
			t.Fatalf("%+v", r)
		}
	}
	for _, frame := range []string{"0.png", "1.png", "2.png"} {
		checkAlike(t, frame, maintest.ReadPNG(t, folder+"/many"+frame), maintest.ReadPNG(t, folder+"/one"+frame))
	}
}

// ownLines leaves out what the launcher says, and the line that names the device.
func ownLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "cugl:") && !strings.HasPrefix(line, "cugl: kernels on") {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestMPISpeaksOnce(t *testing.T) {
	file, out := plainWaves(t), filepath.Join(t.TempDir(), "out.png")
	if got, want := onRanks(t, 3).Run(t, "info", file), noDisplay.Run(t, "info", file); got != want {
		t.Errorf("info gives %+v, want %+v", got, want)
	}
	if r := noDisplay.With(asRank+"=1", "SLURM_STEP_NUM_TASKS=4").Run(t, "info", file); r.Exit != 1 || !strings.Contains(r.Stderr, "does not join them") {
		t.Errorf("under a launcher that MPI does not know: %+v", r)
	}
	t.Chdir(filepath.Dir(file))
	for _, c := range []struct {
		exit        int
		args, words string
		wrapper     []string
	}{
		{2, "--bogus", "--bogus", nil},
		{2, "--memory 1G", "--memory", nil},
		{1, "--light shadows", "split among ranks cannot have shadows", nil},
		{1, "", "rank 2: stat waves.nrrd", butRank(2, "cd /")},
		{1, "", "rank 1: ", butRank(1, "export CUGL_DEVICE=cuda:99")},
	} {
		r := onRanks(t, 3, c.wrapper...).Run(t, words("render waves.nrrd --size 32x32 -o", out, c.args)...)
		if lines := ownLines(r.Stderr); r.Exit != c.exit || len(lines) != 1 || !strings.Contains(lines[0], c.words) || holdsData(out) {
			t.Errorf("got %+v, want exit %d and one line with %q", r, c.exit, c.words)
		}
	}
}

func TestMPIServesAndEndsAtASignal(t *testing.T) {
	t.Parallel()
	file, folder := plainWaves(t), t.TempDir()
	args := words("view", file, "--serve :0 --size 64x48 --no-overlay --save-state", folder+"/state.json -o", folder+"/last.png")
	url, launcher, wait := onRanks(t, 3).With("OMPI_MCA_odls_base_sigkill_timeout=3").ServeProcess(t, args...)
	page := devicetest.Must(remotetest.Dial(url))
	defer page.Close()
	got := devicetest.Must(devicetest.Must(page.Picture(func(p remotetest.Picture) bool { return p.Lossless })).Decode())
	devicetest.Check(t, launcher.Signal(syscall.SIGTERM))
	r := wait()
	want := noDisplay.Picture(t, "render", file, "--state", folder+"/state.json")
	checkAlike(t, "the page", got, want)
	checkAlike(t, fmt.Sprintf("the last frame (%+v)", r), maintest.ReadPNG(t, folder+"/last.png"), want)
}

func TestMPIEndsWhenARankIsKilled(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	wait := onRanks(t, 3, butRank(1, "echo $$ >"+folder+"/pid")...).Start(t, words("render", plainWaves(t), "--size 32x32 --turntable --frames 99999 -o", folder+"/%d.png")...)
	livetest.Eventually(t, "a frame", func() bool { return len(devicetest.Must(os.ReadDir(folder))) > 1 })
	pid := devicetest.Must(strconv.Atoi(strings.TrimSpace(string(devicetest.Must(os.ReadFile(folder + "/pid"))))))
	devicetest.Check(t, syscall.Kill(pid, syscall.SIGKILL))
	if r := wait(); r.Exit <= 0 {
		t.Errorf("got %+v", r)
	}
}

// TestMPIAcrossANetwork has two namespaces for machines, with a cable between them and none to the outside.
func TestMPIAcrossANetwork(t *testing.T) {
	t.Parallel()
	ip := func(args string) (string, error) {
		out, err := exec.Command("ip", strings.Fields(args)...).CombinedOutput()
		if err != nil {
			err = fmt.Errorf("ip %s: %w: %s", args, err, out)
		}
		return strings.TrimSpace(string(out)), err
	}
	near, far := fmt.Sprint("cugl-near-", os.Getpid()), fmt.Sprint("cugl-far-", os.Getpid())
	t.Cleanup(func() { _, _ = ip("netns delete " + near); _, _ = ip("netns delete " + far) })
	for _, step := range []string{
		"netns add NEAR", "netns add FAR", "-n NEAR link add cable type veth peer name cable netns FAR",
		"-n NEAR address add 10.0.0.1/24 dev cable", "-n NEAR link set cable up", "-n NEAR link set lo up",
		"-n FAR address add 10.0.0.2/24 dev cable", "-n FAR link set cable up", "-n FAR link set lo up", "netns exec FAR unshare -u true",
	} {
		if _, err := ip(strings.NewReplacer("NEAR", near, "FAR", far).Replace(step)); err != nil {
			t.Skip("network namespaces cannot be made:", err)
		}
	}
	livetest.Eventually(t, "the cable's carrier", func() bool {
		return strings.Contains(devicetest.Must(ip("-n "+near+" link show cable")), "state UP") && strings.Contains(devicetest.Must(ip("-n "+far+" link show cable")), "state UP")
	})
	login := filepath.Join(t.TempDir(), "login")
	devicetest.Check(t, os.WriteFile(login, []byte("#!/bin/sh\nshift\nexec ip netns exec "+far+` unshare -u sh -c "hostname far; $*"`), 0o755))
	env := mpitest.Permissions.With(noDisplay...).With(asRank+"=1", "OMPI_MCA_plm_rsh_agent="+login, "PRTE_MCA_plm_ssh_agent="+login, "OMPI_MCA_btl=self,tcp",
		"HYDRA_LAUNCHER=rsh", "HYDRA_LAUNCHER_EXEC="+login, "HYDRA_IFACE=cable", "UCX_TLS=tcp,self", "UCX_NET_DEVICES=cable").
		Under("ip", "netns", "exec", near, mpitest.Launcher(t), "-host", "10.0.0.1:2,10.0.0.2:2", "-n", "4")

	args := words("render", plainWaves(t), "--size 320x240")
	checkAlike(t, "two machines", env.Picture(t, args...), noDisplay.Picture(t, args...))
	if sent, _ := strconv.Atoi(devicetest.Must(ip("netns exec " + far + " cat /sys/class/net/cable/statistics/tx_bytes"))); sent < 100_000 {
		t.Errorf("only %d bytes crossed the cable", sent)
	}
}
