// What the server has published, with the user's edits on top until it has seen them.

/** @import {Catalog, Chart, Histogram, Info, Label, LayerInfo, Message, Property, State, Value} from "./types.js" */
import { oncePerFrame, refreshTree } from "./dom.js";
import { link } from "./stream.js";

/**
 * @typedef {object} Topics
 * @property {State} state
 * @property {Info} info
 * @property {Catalog} catalog
 * @property {Record<number, Property[]>} tables
 * @property {Record<number, Histogram>} histograms
 * @property {Record<number, Label[]>} labels
 * @property {Record<string, Chart>} plots
 * @property {string} probe
 */

/** As the server has them. No control is refreshed before the first three have come. */
export const published = /** @type {Topics} */ ({ tables: {}, histograms: {}, labels: {}, plots: {}, probe: "" });
export const model = { ...published };

/** @typedef {(older: Message, newer: Message) => Message} Join */
/** @type {{message: Message, key: string}[]} For the next animation frame. */
let outbox = [];
/** @type {{message: Message, seq: number}[]} Sent, but in no published state yet. */
let unseen = [];

export const refresh = oncePerFrame(() => {
  if (model.state && model.info && model.catalog) refreshTree(document.body);
});

/** @type {(value: unknown) => value is Record<string, any>} */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(base: any, patch: any) => any} */
const merged = (base, patch) => {
  if (!isRecord(base) || !isRecord(patch)) return patch;
  return { ...base, ...Object.fromEntries(Object.entries(patch).map(([name, value]) => [name, merged(base[name], value)])) };
};

/**
 * A list of labels takes changes by id, of which null is the default.
 * @type {(old: any, value: any) => any}
 */
const changed = (old, value) => {
  if (!Array.isArray(old) || !isRecord(value)) return value;
  const byId = merged(Object.fromEntries(old.map((label) => [label.id, label])), value);
  return Object.entries(byId).flatMap(([id, label]) => (label ? [{ ...label, id: Number(id) }] : []));
};

/**
 * Only the server knows what null will give, so the old value shows until then.
 * @type {(layer: LayerInfo, values: Record<string, any>) => LayerInfo}
 */
const adjusted = (layer, values) => ({
  ...layer,
  values: Object.fromEntries(Object.entries(layer.values).map(([name, old]) => [name, changed(old, values[name] ?? old)])),
  automatic: Object.keys(layer.values).filter((name) => (Object.hasOwn(values, name) ? values[name] === null : layer.automatic.includes(name))),
});

function update() {
  Object.assign(model, published);
  for (const { message } of [...unseen, ...outbox]) {
    if (message.action === "state") model.state = merged(model.state, message.state);
    if (message.action === "light") model.info = { ...model.info, light: adjusted(model.info.light, message.values) };
    if (message.action !== "adjust") continue;
    const layers = model.info.layers.map((layer) => (layer.id === message.layer ? adjusted(layer, message.values) : layer));
    model.info = { ...model.info, layers };
  }
  refresh();
}

/**
 * @param {string} topic
 * @param {any} value
 * @param {number} seq
 */
export function receive(topic, value, seq) {
  Object.assign(published, { [topic]: value });
  if (topic === "state") unseen = unseen.filter((sent) => sent.seq > seq);
  update();
}

/** Sends what waits, and gives the number of the last message. */
export function flush() {
  for (const { message } of outbox) unseen.push({ message, seq: link.send(message) });
  outbox = [];
  return link.seq;
}

/** Whether the published state answers all messages up to one. @param {number} seq */
export const isAnswered = (seq) => !unseen.some((sent) => sent.seq <= seq);

const flushSoon = oncePerFrame(flush);

/**
 * Queues a message. With a key it is joined to a waiting message of the same key,
 * but never across one that has none, such as a button's press.
 * @param {Message} message
 * @param {string} [key]
 * @param {Join} [join] By default the newer replaces the older.
 */
export function post(message, key = "", join = (_, newer) => newer) {
  const waiting = outbox.findLast((entry) => !entry.key || entry.key === key);
  if (key && waiting?.key) waiting.message = join(waiting.message, message);
  else outbox.push({ message, key });
  flushSoon();
}

/** A new connection will never answer what was sent on the last. */
export function forgetEdits() {
  outbox = [];
  unseen = [];
  receive("probe", "", 0);
}

// The edits between two of these events are undone as one.
const pageName = Math.random().toString(36).slice(2);
let gestures = 0;
addEventListener("pointerdown", () => gestures++, true);
addEventListener("keydown", (event) => event.repeat || gestures++, true);
addEventListener("change", () => gestures++);

/** @type {(action: string, fields?: object) => void} */
export const act = (action, fields) => post({ type: "do", action, ...fields });

/** @type {(key: string, command: object) => void} */
const edit = (key, command) => {
  const gesture = `${pageName} ${gestures}`;
  post({ type: "do", gesture, ...command }, `${key} ${gesture}`, merged);
  update();
};

/** Changes part of the view state, and shows the change at once. @param {object} state */
export const editState = (state) => edit("state", { action: "state", state });

/** @param {number[]} by The key light's place in a disc that faces the eye. */
export const aimLight = (by) => edit("aim", { action: "aim-light", by });

/** One layer's part of each topic. It may be gone at any time. */
export class Layer {
  /** @param {number} id */
  constructor(id) { this.id = id; }

  /** @returns {LayerInfo} */
  get info() {
    return model.info.layers.find((layer) => layer.id === this.id) ?? { id: this.id, name: "", kind: "", values: {}, automatic: [], edited: false };
  }

  get values() { return this.info.values; }

  /** @returns {Property[]} */
  get table() { return model.tables[this.id] ?? []; }

  /** @returns {Histogram | undefined} */
  get histogram() { return model.histograms[this.info.source ?? this.id]; }

  /** @param {string} name */
  isAutomatic(name) { return this.info.automatic.includes(name); }

  /** Whether a choice has one of some values. @param {string[]} [only] Its name, then those. */
  meets(only) { return !only || only.slice(1).includes(this.values[only[0]]); }

  /** @param {Record<string, any>} values */
  edit(values) { edit(`layer ${this.id}`, { action: "adjust", layer: this.id, values }); }

  /**
   * @param {string} name
   * @returns {Value<any>}
   */
  field(name) { return { get: () => this.values[name], set: (value) => this.edit({ [name]: value }) }; }
}

/** The scene's light, which has properties as a layer has. */
export class Light extends Layer {
  constructor() { super(0); }

  get info() { return model.info.light; }

  get table() { return model.catalog.light; }

  /** @param {Record<string, any>} values */
  edit(values) { edit("light", { action: "light", values }); }
}
