// Keys, which go to the viewer unless a control or the page itself has a use for them.

import { hasTyping } from "./controls.js";
import { savePicture, saveState } from "./files.js";
import { model, post } from "./model.js";
import { help, toggleHelp } from "./panel.js";
import { canvas } from "./picture.js";

const navigation = /^(Arrow|Page|Home$|End$)/;
const fields = "[type=number], [type=text], [type=search]";
const ownKeys = new Map([["h", toggleHelp], ["?", toggleHelp], ["s", savePicture], ["w", saveState]]);

/**
 * A menu gets no letters, with which it would choose something.
 * @param {string} key
 * @param {Element} control
 */
function controlUses(key, control) {
  if (control.matches(fields)) return true;
  if (key === " " || key === "Enter") return control.matches("button, summary, select, input:not([type=range])");
  if (key === "Delete" || key === "Backspace") return control.matches(".handle");
  return navigation.test(key) && control.matches("select, [type=range], .handle");
}

/**
 * Sends undo and redo. What is being typed is the browser's to undo.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} control
 */
function shortcut(event, control) {
  const letter = (/^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  if (event.altKey || !["z", "y"].includes(letter) || hasTyping(control) || control.matches("[type=search]") || help.open) return;
  event.preventDefault();
  if (control.matches(fields)) control.blur(); // so that it shows the result
  post({ type: "key", key: "^" + (event.shiftKey ? letter.toUpperCase() : letter) });
}

/** @param {KeyboardEvent} event */
function keyDown(event) {
  const { key, target: control } = event;
  if (!key || !(control instanceof HTMLElement)) return;
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) return shortcut(event, control);
  const nextLayer = key === "Tab" && !event.shiftKey && control === canvas && model.info?.layers.length > 1;
  const isBound = model.catalog?.boundKeys.includes(key);
  if (!(key.length === 1 || navigation.test(key) || nextLayer || isBound) || controlUses(key, control)) return;
  const own = isBound ? undefined : ownKeys.get(key.toLowerCase());
  if (help.open && own !== toggleHelp) return;
  event.preventDefault();
  if (event.repeat && (own || key === " ")) return;
  if (own) own();
  else post({ type: "key", key });
}

export function listenToKeys() {
  addEventListener("keydown", keyDown);
  // This is the event by which a menu chooses for a letter.
  addEventListener("keypress", (event) => {
    if (event.target instanceof HTMLSelectElement && /^\S$/u.test(event.key)) event.preventDefault();
  }, true);

  // After the mouse has used a control, Space should pause and the arrows move a slice.
  let byKeyboard = false;
  addEventListener("keydown", () => { byKeyboard = true; }, true);
  addEventListener("pointerdown", () => { byKeyboard = false; }, true);
  for (const [type, controls] of [["click", "button:not(.handle), summary, [type=checkbox]"], ["change", "select, [type=color]"]]) {
    addEventListener(type, () => {
      const control = document.activeElement;
      if (!byKeyboard && control instanceof HTMLElement && control.matches(controls)) control.blur();
    });
  }
}
