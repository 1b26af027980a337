package pagetest

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
)

// The cells tell the test what they know through files.
var cells = []string{`import json, pathlib, time, numpy, cugl
cube = numpy.ones((8, 8, 8), "f4")
view = cugl.show(cube, mode="mip", range=(0, 2), set={"data.colors": "gray"}, no_overlay=True)
pathlib.Path("url").write_text(view.url)
view`,
	`view.update(2 * cube)`,
	`view.update(cube / 2)
while not pathlib.Path("seen").exists(): time.sleep(0.05)
view.update(cube * 1.5)
while not pathlib.Path("seen again").exists(): time.sleep(0.05)`,
	`view.close()
cugl.render(cube, size=(40, 30))`,
}

// startJupyter serves a notebook of the cells in folder, and gives its URL. The kernel hears no comm while a cell runs, as older ones do not.
func startJupyter(t *testing.T, folder string) string {
	root := filepath.Dir(livetest.Source("live"))
	lab := filepath.Join(root, ".tools/jupyter/bin/jupyter-lab")
	if _, err := os.Stat(lab); err != nil {
		t.Skip("there is no JupyterLab: make test installs it with micromamba")
	}
	gltest.NeedProgram(t, "go")
	livetest.Source("cmd/cugl")
	if output, err := exec.Command("go", "build", "-C", root, "-ldflags=-s -w", "-o", folder, "./cmd/cugl").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	type object = map[string]any
	var code []object
	for i, source := range cells {
		code = append(code, object{"id": fmt.Sprint("cell", i), "cell_type": "code", "source": source, "metadata": object{}, "outputs": []any{}, "execution_count": nil})
	}
	for name, content := range map[string]object{
		"test.ipynb": {"nbformat": 4, "nbformat_minor": 5, "cells": code, "metadata": object{"kernelspec": object{"name": "python3", "display_name": "Python 3"}}},
		"settings/@jupyter-widgets/jupyterlab-manager/plugin.jupyterlab-settings":      {"saveState": true},
		"settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings":     {"fetchNews": "false", "checkForUpdates": false},
		"settings/@jupyterlab/apputils-extension/kernels-settings.jupyterlab-settings": {"commsOverSubshells": "disabled"},
	} {
		path := filepath.Join(folder, name)
		devicetest.Check(t, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, devicetest.Must(json.Marshal(content)), 0o600))
	}

	command := exec.Command(lab, "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser", "--LabApp.extension_manager=readonly")
	var log strings.Builder
	command.Dir, command.Stderr = folder, &log
	command.Env = append(os.Environ(), "HOME="+folder, "JUPYTER_TOKEN="+rand.Text(), "JUPYTER_RUNTIME_DIR="+folder, "JUPYTERLAB_SETTINGS_DIR="+filepath.Join(folder, "settings"),
		"PATH="+folder+":"+filepath.Dir(lab)+":"+os.Getenv("PATH"), "PYTHONPATH="+livetest.Source("live/python"), "PYTHONDONTWRITEBYTECODE=1", "CUGL_LIVE_DIR="+filepath.Join(folder, "live"))
	devicetest.Check(t, command.Start())
	t.Cleanup(func() {
		if err := cmp.Or(command.Process.Signal(syscall.SIGTERM), command.Wait()); err != nil || t.Failed() {
			t.Log(err, log.String())
		}
	})
	var server struct{ URL, Token string }
	eventually(t, "Jupyter listens", func() bool {
		description, _ := os.ReadFile(filepath.Join(folder, fmt.Sprintf("jpserver-%d.json", command.Process.Pid)))
		return json.Unmarshal(description, &server) == nil
	})
	return server.URL + "doc/tree/test.ipynb?token=" + server.Token
}

func TestNotebook(t *testing.T) {
	gltest.NeedProgram(t, "chromium")
	folder := t.TempDir()
	address := startJupyter(t, folder)
	b := newTab(t, func(u *url.URL) bool { return u.Host == "" || strings.Contains(address, "//"+u.Host+"/") })
	b.do(chromedp.EmulateViewport(1000, 1200), chromedp.Navigate(address))
	b.until(`window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === "idle" && !document.getElementById("jupyterlab-splash")`)
	run := func(cell int) {
		evaluate[bool](b, fmt.Sprintf(`(jupyterapp.shell.currentWidget.content.activeCellIndex = %d, Boolean(jupyterapp.commands.execute("notebook:run-cell")))`, cell))
	}
	const frame = `document.querySelector("iframe[title=cugl]")`
	const canvas = frame + `?.contentDocument.getElementById("picture")`
	seesGrey := func(level int) {
		t.Helper()
		b.until(fmt.Sprintf(`((c) => c && Math.abs(c.getContext("2d", {alpha: false}).getImageData(c.width / 2, c.height / 2, 1, 1).data[0] - %d) < 4)(%s)`, level, canvas))
	}

	run(0)
	seesGrey(128)
	b.until(`document.querySelectorAll("iframe[title=cugl]").length === 1 && ` + frame + `.contentDocument.querySelector("#panel select")`)
	evaluate[bool](b, frame+`.contentWindow.eval('Promise.all([import("cugl/model.js"), import("cugl/picture.js")])').then((modules) => Boolean(Object.assign(window, ...modules)))`)
	b.until(`picture.lossless && published.state`)
	before := evaluate[[2]string](b, `[canvas.toDataURL(), JSON.stringify(published.state.camera)]`)
	from := b.within(frame, 0.2, 0.4)
	b.drag(from, from.plus(60, 30))
	b.until(fmt.Sprintf(`picture.lossless && canvas.toDataURL() !== %q && JSON.stringify(published.state.camera) !== %q`, before[0], before[1]))

	run(1)
	seesGrey(255)
	run(2)
	seesGrey(64)
	evaluate[bool](b, `new Promise((resolve) => setTimeout(resolve, 1000, true))`) // so that a probe is left unanswered
	devicetest.Check(t, os.WriteFile(filepath.Join(folder, "seen"), nil, 0o600))
	seesGrey(191)
	devicetest.Check(t, os.WriteFile(filepath.Join(folder, "seen again"), nil, 0o600))
	run(3)
	b.until(frame + `.contentDocument.getElementById("banner").textContent.includes("closed") && document.querySelector(".jp-OutputArea img")?.naturalWidth === 40`)

	evaluate[bool](b, `jupyterapp.commands.execute("docmanager:save").then(() => true)`)
	saved := string(devicetest.Must(os.ReadFile(filepath.Join(folder, "test.ipynb"))))
	_, token, _ := strings.Cut(string(devicetest.Must(os.ReadFile(filepath.Join(folder, "url")))), "token=")
	if !strings.Contains(saved, "widget-state+json") || strings.Contains(saved, token) {
		t.Errorf("the notebook should have the widgets' state, and not the token %q:\n%s", token, saved)
	}
}
