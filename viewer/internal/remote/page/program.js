// The controls that the program declares.

/** @import {Declared, Value} from "./types.js" */
import { chart } from "./chart.js";
import { button, menu, row, section, slider, textField, toggle } from "./controls.js";
import { div, el, listed, liveText, shownIf } from "./dom.js";
import { act, editState, model } from "./model.js";
import { within } from "./numbers.js";

/** @typedef {(declared: Declared, value: Value<any>) => HTMLElement} Maker */

/** @type {Record<Declared["type"], Maker>} */
const makers = {
  number({ name, limits = [], step }, value) {
    return row(name, slider(name, value, () => limits, { step, rule: within(() => limits, step === 1 && Number.isInteger(limits[0])) }));
  },
  bool: ({ name }, value) => toggle(name, value),
  choice: ({ name, choices = [] }, { get, set }) => row(name, menu(name, { get: () => get() ?? "", set }, choices.map((own) => [own, own]))),
  text: ({ name }, { get, set }) => row(name, textField(name, { get: () => get() ?? "", set })),
  readout: ({ name }) => row(name, liveText(el("output", { "aria-label": name, "aria-live": "off" }), () => model.info.readouts[name])),
  button: ({ name }) => button(name, () => act("press", { name }), name),
  plot: ({ name }, inPicture) => chart(name, inPicture),
};

/** @param {Declared} declared */
function declaredControl(declared) {
  const { name, type } = declared;
  /** @type {Value<any>} */
  const value = {
    get: () => (Object.hasOwn(model.state.parameters, name) ? model.state.parameters[name] : undefined),
    set: (to) => editState({ parameters: { [name]: to } }),
  };
  return div(`parameter is-${type}`, makers[type](declared, value));
}

export function programSection() {
  const ids = () => model.info.controls.map(({ id }) => id);
  return shownIf(() => ids().length, section("Parameters", true,
    listed(div("parameters"), ids, (id) => declaredControl(model.info.controls[ids().indexOf(id)]))));
}
