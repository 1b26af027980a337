// The socket to the viewer, which is kept open, and the decoding of its pictures.
// ../doc.go has the wire format.

/** @import {Message} from "./types.js" */

/** @typedef {{width: number, height: number, lossless: boolean, seq: number}} PictureInfo */
/** @typedef {"connecting" | "open" | "lost" | "refused"} Status */
/**
 * @typedef {object} Listener
 * @property {(bitmap: ImageBitmap, info: PictureInfo) => void} onPicture
 * @property {(topic: string, value: any, seq: number) => void} onTopic
 * @property {(status: Status, reason: string) => void} onStatus
 */

const PROBE = 0, PNG = 2, HEADER_BYTES = 24;
const SILENCE_MS = 10000; // the viewer sends a probe about twice a second
const FIRST_RETRY_MS = 250, LAST_RETRY_MS = 2000;
const ACKNOWLEDGEMENT = new Uint8Array(0);
const MAX_MESSAGE_BYTES = 1 << 20;

/** Whether a message, with its number, is within the server's limit. @param {Message} message */
export const fits = (message) => new TextEncoder().encode(JSON.stringify(message)).length + 32 <= MAX_MESSAGE_BYTES;

/** Gathers pictures from their pieces. One is decoded at a time, and a slow decoder skips to the newest. */
class Decoder {
  /** @type {BlobPart[]} */
  #pieces = [];
  /** @type {{file: Blob, info: PictureInfo} | null} */
  #newest = null;
  #busy = false;

  /** @param {Listener} listener */
  constructor(listener) { this.listener = listener; }

  /** @param {ArrayBuffer} data */
  collect(data) {
    const header = new DataView(data);
    const [kind, seq, width, height, offset, total] = [0, 1, 2, 3, 4, 5].map((i) => header.getUint32(4 * i, true));
    if (kind === PROBE) return;
    const piece = new Uint8Array(data, HEADER_BYTES);
    if (offset === 0) this.#pieces = [];
    this.#pieces.push(piece);
    if (offset + piece.length < total) return;
    const lossless = kind === PNG;
    this.#newest = { file: new Blob(this.#pieces, { type: lossless ? "image/png" : "image/jpeg" }), info: { width, height, lossless, seq } };
    this.#pieces = [];
    this.#decode();
  }

  async #decode() {
    if (this.#busy || !this.#newest) return;
    const { file, info } = this.#newest;
    this.#newest = null;
    this.#busy = true;
    let bitmap;
    try {
      bitmap = await createImageBitmap(file);
      this.listener.onPicture(bitmap, info);
    } finally {
      bitmap?.close();
      this.#busy = false;
      this.#decode();
    }
  }
}

/** @typedef {{open: () => WebSocket, findRefusal: () => Promise<string>}} Carrier */

const socketAddress = () => new URL("socket" + location.search, location.href);

/** @type {Carrier} */
const direct = {
  open: () => new WebSocket(socketAddress().href.replace(/^http/, "ws")),

  /** A socket does not tell why its handshake failed, but a plain request does. */
  async findRefusal() {
    try {
      const answer = await fetch(socketAddress(), { signal: AbortSignal.timeout(SILENCE_MS) });
      return [401, 403, 429].includes(answer.status) ? (await answer.text()).trim() : "";
    } catch {
      return "";
    }
  },
};

/** A notebook gives the page a carrier of its own. */
const { carrier = direct } = /** @type {{carrier?: Carrier}} */ (window);

export class Link {
  /** The number of the last message that was sent. */
  seq = 0;
  /** @type {WebSocket | undefined} */
  #socket;
  #retryMs = FIRST_RETRY_MS;

  get isOpen() { return this.#socket?.readyState === WebSocket.OPEN; }

  /** @param {Listener} listener */
  connect(listener) {
    listener.onStatus("connecting", "");
    this.#open(listener, new Decoder(listener));
    document.addEventListener("visibilitychange", () => this.#tellVisibility());
  }

  /** Drops the message if there is no connection. @param {Message} message */
  send(message) {
    if (this.isOpen) this.#socket?.send(JSON.stringify({ ...message, seq: ++this.seq }));
    return this.seq;
  }

  /**
   * @param {Listener} listener
   * @param {Decoder} decoder
   */
  #open(listener, decoder) {
    const socket = this.#socket = carrier.open();
    const seqAtOpen = this.seq; // a new connection knows nothing of earlier messages
    let silence = 0;
    const lose = async (/** @type {string} */ reason) => {
      clearTimeout(silence);
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
      listener.onStatus("lost", reason);
      const refusal = await carrier.findRefusal();
      if (refusal) return listener.onStatus("refused", refusal);
      setTimeout(() => this.#open(listener, decoder), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    };
    const watch = () => {
      clearTimeout(silence);
      silence = setTimeout(lose, SILENCE_MS, "The viewer does not answer.");
    };
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#retryMs = FIRST_RETRY_MS;
      listener.onStatus("open", "");
      if (document.hidden) this.#tellVisibility();
    };
    socket.onmessage = ({ data }) => {
      watch();
      if (typeof data === "string") {
        const message = JSON.parse(data);
        listener.onTopic(message.topic, message.value, Math.max(message.seq, seqAtOpen));
      } else {
        socket.send(ACKNOWLEDGEMENT);
        decoder.collect(data);
      }
    };
    socket.onclose = ({ reason }) => lose(reason);
    watch();
  }

  /** The viewer draws nothing for a hidden tab. */
  #tellVisibility() { this.send({ type: "visibility", hidden: document.hidden }); }
}

/** The page's own. */
export const link = new Link();
