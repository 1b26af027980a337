// What the server publishes, as control.Panel, property.Description and docs/state.md have it.

/**
 * @typedef {object} Property One row of a layer's table.
 * @property {string} name
 * @property {string} label
 * @property {string} [hint]
 * @property {"bool" | "number" | "choice" | "color" | "range" | "colormap" | "curve" | "box" | "planes" | "text" | "volume" | "labels" | "direction" | "rgb"} type
 * @property {number[]} [limits]
 * @property {number[]} [usual]
 * @property {number} [step]
 * @property {string[]} [choices]
 * @property {string[]} [captions]
 * @property {boolean} [fitted]
 * @property {boolean} [opposite]
 * @property {boolean} [size]
 * @property {boolean} [advanced]
 * @property {string[]} [only]
 * @property {string[]} [alphaIf]
 * @property {string} [needs]
 * @property {string} [unless]
 * @property {string} [logIf]
 */

/**
 * @typedef {object} Declared A control of the program's.
 * @property {number} id
 * @property {string} name
 * @property {"number" | "bool" | "choice" | "text" | "readout" | "button" | "plot"} type
 * @property {number[]} [limits]
 * @property {number} [step]
 * @property {string[]} [choices]
 */

/**
 * @typedef {object} LayerInfo
 * @property {number} id
 * @property {string} name
 * @property {string} kind
 * @property {Record<string, any>} values By property, whose type says what each is.
 * @property {string[]} automatic
 * @property {boolean} edited
 * @property {number} [source]
 * @property {number[]} [size]
 * @property {number[]} [model]
 * @property {string} [unsliced]
 */

/**
 * @typedef {object} Info
 * @property {boolean} paused
 * @property {boolean} running
 * @property {number} frames
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {number} selected
 * @property {Declared[]} controls
 * @property {Record<string, string>} readouts
 * @property {LayerInfo[]} layers
 * @property {LayerInfo} light
 * @property {string} progress Of traced light, until it has converged.
 * @property {boolean} fixedSize
 * @property {string} status
 * @property {boolean} alert
 */

/**
 * @typedef {object} State The parts of a view state that the panel shows.
 * @property {string} background
 * @property {string[]} overlays
 * @property {number} frame
 * @property {Record<string, number | boolean | string>} parameters
 * @property {{orientation: number[], ortho: boolean}} camera
 * @property {{show: string[], crosshair: boolean, marks: boolean}} panes
 */

/**
 * @typedef {object} Catalog
 * @property {string} title
 * @property {string} device
 * @property {string[][]} keys
 * @property {string[]} boundKeys The program's.
 * @property {boolean} flat
 * @property {Property[]} light
 * @property {string[]} presets
 * @property {Record<string, Stop[]>} colormaps
 */

/** @typedef {{path: string, latest: string, x: string[], y: string[]}} Chart */
/** @typedef {{span: number[], counts: number[], log: boolean}} Histogram */
/** @typedef {{id: number, name?: string, color?: number[], opacity?: number, hidden?: boolean}} Label */
/** @typedef {number[]} Stop A position from 0 to 1, then the channels there. */
/** @typedef {{point: number[], normal: number[]}} Plane */
/** @typedef {{type: string} & Record<string, any>} Message */

/**
 * What a control shows and changes.
 * @template T
 * @typedef {{get: () => T, set: (value: T) => void}} Value
 */

export {};
