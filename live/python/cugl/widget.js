// Runs the viewer's own page in a frame, and carries its socket over the kernel's comm.
// _notebook.py is the other end.

/** @typedef {{to: string, type: string, text?: string, refusal?: string, document: string, files: Record<string, string>}} Message */
/**
 * @typedef {object} Model
 * @property {(message: object) => void} send
 * @property {(event: string, listener: (message: Message, buffers: DataView[]) => void) => void} on
 * @property {(event: string, listener: Function) => void} off
 */

const HEIGHT = "560px";

/** Every output that shows the widget, in every tab, hears every message. */
const newAddress = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** As much of a WebSocket as the page's stream.js uses. */
class Socket {
  /** @type {number} */
  readyState = WebSocket.CONNECTING;
  /** @type {(() => void) | null} */
  onopen = null;
  /** @type {((event: {data: string | ArrayBufferLike}) => void) | null} */
  onmessage = null;
  /** @type {((event: {reason: string}) => void) | null} */
  onclose = null;
  address = newAddress();
  refusal = "";

  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    model.send({ from: this.address, type: "open" });
  }

  /** @param {string | Uint8Array} data */
  send(data) {
    this.model.send({ from: this.address, ...typeof data === "string" ? { type: "message", text: data } : { type: "acknowledge" } });
  }

  close() {
    if (this.readyState !== WebSocket.CLOSED) this.model.send({ from: this.address, type: "close" });
    this.readyState = WebSocket.CLOSED;
  }

  /**
   * @param {Message} message
   * @param {DataView[]} buffers
   */
  hear({ type, text, refusal }, [view]) {
    if (this.readyState === WebSocket.CLOSED) return;
    if (type === "open") {
      this.readyState = WebSocket.OPEN;
      this.onopen?.();
    } else if (type === "message") {
      this.onmessage?.({ data: text ?? view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength) });
    } else {
      this.readyState = WebSocket.CLOSED;
      this.refusal = refusal ?? "";
      this.onclose?.({ reason: this.refusal });
    }
  }
}

/**
 * Adds the page's styles and modules to its document. Those have no folder, so they import each other through a map.
 * @param {Document} page
 * @param {Record<string, string>} files
 */
function start(page, files) {
  /** @type {(tag: string, fields: object) => void} */
  const add = (tag, fields) => page.head.append(Object.assign(page.createElement(tag), fields));
  /** @type {Record<string, string>} */
  const imports = {};
  for (const [name, text] of Object.entries(files)) {
    if (name.endsWith(".css")) add("style", { textContent: text });
    else imports["cugl/" + name] = "data:text/javascript;charset=utf-8," + encodeURIComponent(text.replaceAll(' from "./', ' from "cugl/'));
  }
  add("script", { type: "importmap", textContent: JSON.stringify({ imports }) });
  add("script", { type: "module", textContent: 'import "cugl/main.js";' });
}

/** @param {{model: Model, el: HTMLElement}} view */
function render({ model, el }) {
  const address = newAddress(), frame = Object.assign(document.createElement("iframe"), { title: "cugl" });
  frame.style.cssText = "display: block; width: 100%; height: 100%; border: 0";
  const box = Object.assign(document.createElement("div"), { textContent: "Waiting for the kernel…" });
  box.style.cssText = `height: ${HEIGHT}; resize: vertical; overflow: hidden`;
  /** @type {Socket | undefined} */
  let socket;
  const carrier = {
    open() {
      socket?.close();
      return socket = new Socket(model);
    },
    findRefusal: async () => socket?.refusal ?? "",
  };

  /** @type {(message: Message, buffers: DataView[]) => void} */
  const hear = (message, buffers) => {
    if (message.to === socket?.address) socket.hear(message, buffers);
    if (message.to !== address) return;
    // A frame loads again whenever the notebook moves it.
    frame.addEventListener("load", () => {
      if (!frame.contentWindow) return;
      start(Object.assign(frame.contentWindow, { carrier }).document, message.files);
    });
    frame.srcdoc = message.document;
    box.replaceChildren(frame);
  };
  model.on("msg:custom", hear);
  el.append(box);
  model.send({ from: address, type: "load" });
  return () => {
    socket?.close();
    model.off("msg:custom", hear);
  };
}

export default { render };
