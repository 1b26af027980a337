// What is not a layer's: time, the camera, overlays and help.

import { button, buttons, colorField, hint, iconButton, row, section, toggle, track } from "./controls.js";
import { byId, div, el, enabledIf, liveAttribute, liveText, onRefresh, rebuilt, shownIf, watch } from "./dom.js";
import { fileButtons } from "./files.js";
import { layerPanels } from "./layers.js";
import { act, editState, model, refresh } from "./model.js";
import { panesSection } from "./panes.js";
import { canvas } from "./picture.js";
import { programSection } from "./program.js";
import { lightSection } from "./properties.js";
import { link } from "./stream.js";

export const help = /** @type {HTMLDialogElement} */ (byId("help"));

export function toggleHelp() {
  if (help.open) help.close();
  else help.showModal();
}

function header() {
  return el("header", {}, liveText(el("h1"), () => model.catalog.title),
    enabledIf(() => model.info.canUndo, iconButton("undo", "Undo", () => act("undo"), "Undo (Ctrl+Z)")),
    enabledIf(() => model.info.canRedo, iconButton("redo", "Redo", () => act("redo"), "Redo (Ctrl+Y)")));
}

function cameraSection() {
  const sides = ["+x", "-x", "+y", "-y", "+z", "-z"];
  return shownIf(() => !model.catalog.flat, section("Camera", true, // a flat view has one direction
    buttons(sides.map((name) => button(name.replace("-", "−"), () => act("look", { name }), `Look from ${name}`))),
    toggle("Parallel projection", { get: () => model.state.camera.ortho, set: (ortho) => editState({ camera: { ortho } }) })));
}

function pictureSection() {
  /** @type {(name: string, label: string) => HTMLElement} */
  const overlay = (name, label) => toggle(label, {
    get: () => model.state.overlays.includes(name),
    set: (on) => editState({ overlays: model.state.overlays.filter((other) => other !== name).concat(on ? [name] : []) }),
  });
  return section("Picture", true,
    div("toggles", overlay("colorbar", "Colour bar"), overlay("axes", "Axes"), overlay("timing", "Frame time"),
      overlay("scalebar", "Scale bar"), overlay("box", "Box"), overlay("step", "Step and time")),
    row("Background", colorField("Background", { get: () => model.state.background.slice(0, 7), set: (background) => editState({ background }) })),
    fileButtons());
}

function timeControls() {
  const frame = () => model.state.frame, last = () => model.info.frames - 1;
  /** @param {number} to */
  const scrub = (to) => {
    if (!model.info.paused) act("pause");
    editState({ frame: to });
  };
  const play = el("button", { onclick: () => act(model.info.paused ? "play" : "pause") });
  watch(play, () => model.info.paused, (paused) => {
    play.className = paused ? "icon play" : "icon pause";
    play.ariaLabel = paused ? "Play" : "Pause";
    play.title = `${play.ariaLabel} (Space)`;
  });
  return [
    shownIf(() => last() > 0, iconButton("back", "Step back", () => scrub(frame() > 0 ? frame() - 1 : last()))),
    play,
    iconButton("step", "Step", () => act("step")),
    shownIf(() => last() > 0, div("scrubber",
      track("Frame", { get: frame, set: scrub }, () => [0, last()], 1),
      liveText(el("span"), () => `${frame()} / ${last()}`))),
  ];
}

/** @param {boolean} on */
function showPanel(on) {
  byId("panel").hidden = !on;
  byId("show-panel").ariaExpanded = String(on);
  refresh();
}

function buildBar() {
  const dot = byId("connection");
  rebuilt(byId("time"), () => model.info.running, (running) => (running ? timeControls() : []));
  liveText(byId("status"), () => model.info.status);
  liveText(byId("progress"), () => model.info.progress);
  liveAttribute(document.body, "data-alert", () => model.info.alert);
  onRefresh(dot, () => {
    if (link.isOpen) dot.title = dot.ariaLabel = model.info.alert ? model.info.status : "Connected";
  });
  byId("reset").addEventListener("click", () => act("reset"));
  for (const id of ["show-help", "close-help"]) byId(id).addEventListener("click", toggleHelp);
  byId("show-panel").addEventListener("click", () => showPanel(byId("panel").hidden));
}

export function buildPage() {
  rebuilt(byId("panel"), () => model.catalog.device, (device) => [
    header(), programSection(), layerPanels(), lightSection(), panesSection(), cameraSection(), pictureSection(), el("footer", {}, hint(device)),
  ]);
  rebuilt(byId("keys"), () => model.catalog.keys, (keys) => keys.map(([input, meaning]) => [el("dt", {}, input), el("dd", {}, meaning)]));
  watch(document.body, () => model.catalog.title, (title) => { document.title = title; });
  watch(canvas, () => (model.info.fixedSize ? "" : model.state.background), (color) => { canvas.style.background = color; });
  liveAttribute(liveText(byId("probe"), () => model.probe), "data-panes", () => model.state.panes.show.length > 1);
  buildBar();
  showPanel(innerWidth > 700);
}
