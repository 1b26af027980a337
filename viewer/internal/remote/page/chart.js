// A live plot of one of the program's numbers.

/** @import {Chart, Value} from "./types.js" */
import { toggle } from "./controls.js";
import { div, el, liveAttribute, liveText } from "./dom.js";
import { model } from "./model.js";

/** @type {Chart} */
const empty = { path: "", latest: "", x: ["", ""], y: ["", ""] };

/** @type {(tag: string, attributes: Record<string, string>, ...children: Element[]) => SVGElement} */
const svg = (tag, attributes, ...children) => {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
};

/** @type {(name: string, inPicture: Value<boolean>) => HTMLElement} */
export const chart = (name, inPicture) => {
  const now = () => (Object.hasOwn(model.plots, name) ? model.plots[name] : empty);
  /** @type {(get: (chart: Chart) => string) => HTMLElement} */
  const text = (get) => liveText(el("span"), () => get(now()));
  const line = liveAttribute(svg("path", {}), "d", () => now().path);
  return el("figure", { class: "chart", "aria-label": name },
    el("figcaption", {}, el("span", { class: "name", title: name }, name), text((c) => c.latest)),
    div("y", text((c) => c.y[1]), text((c) => c.y[0])),
    div("area", svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none", "aria-hidden": "true" }, line)),
    div("x", text((c) => c.x[0]), toggle("In picture", inPicture, "Show this plot over the picture, and save it with that"), text((c) => c.x[1])));
};
