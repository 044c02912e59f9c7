/** The data that `data.rs` writes into the page, and the script's state. */

type Vector = [number, number, number];

/** An origin and three axes. */
type Frame = [Vector, Vector, Vector, Vector];

/** Lengths are in the scene's own unit. Values on axes and in plots are in the units shown beside them. */
interface Scene {
  title: string;
  summary: string;
  hasPassed: boolean;
  isSpatial: boolean;
  /** The last still is the first again. */
  isCyclic: boolean;
  view: { azimuth: number; elevation: number };
  /** The middle of the whole motion, and its width and height in the first view. */
  centre: Vector;
  extent: [number, number];
  /** The file's unit of length. */
  unit: { name: string; size: number };
  /** The stills are a grid over these. The last varies fastest. */
  axes: Axis[];
  stills: number;
  /** Where each pose that follows the stills lies on the axes. The first is the assembled pose. */
  marked: (number | null)[][];
  parts: Part[];
  /** From back to front. */
  figures: Figure[];
  labels: Spot[];
  traces: Spot[];
  findings: Finding[];
  leftOut: number;
  /** The reports of the study that is played have their values in place of margins. */
  reports: { name: string; text: string; plot: Plot | null }[];
  /** For each contact and each pose: the place at which it acts, and its force in newtons. */
  contacts: number[][];
  /** Each law that an equation follows: its value, and its first three derivatives by its input. */
  laws: { name: string; plots: Plot[] }[];
}

/** A drive, or the time of a study. */
interface Axis {
  name: string;
  unit: string;
  from: number;
  to: number;
  steps: number;
  isTime: boolean;
  /** Its stills are too far apart to blend, so the nearest is shown. */
  isCoarse: boolean;
}

interface Part {
  name: string;
  colour: string;
  layers: number[];
  isFixed: boolean;
  isBody: boolean;
  /** Each pose as x, y, cos and sin, or in space as the origin and two axes. One pose if it never moves. */
  track: (number | null)[];
}

/** A flat one has path data, and a solid one triangles. */
interface Figure {
  part: number;
  look: "support" | "guide" | "material" | "pin" | "point";
  /** Where the part's name is written on it. */
  namePlace: Vector | null;
  path?: string;
  vertices?: number[];
  triangles?: number[];
}

interface Spot {
  part: number;
  point: Vector;
  name: string;
}

interface Finding {
  word: string;
  tone: "good" | "caution" | "bad";
  place: string;
  code?: string;
  message?: string;
  help?: string | null;
  notes: string[];
  marked: number | null;
  pose: string;
  parts: number[];
  gap: { points: [Vector, Vector]; text: string } | null;
  plot: Plot | null;
}

interface Plot {
  unit: string;
  /** One for each still. */
  margins: (number | null)[];
  worst: number | null;
  /** The stretches of each axis. */
  failsOver: [number, number][][];
}

interface State {
  /** The value on each axis. */
  at: number[];
  /** The marked pose that is shown, in place of one between the stills. */
  marked: number | null;
  /** The axis that plays, and that plots and traces run along. */
  axis: number;
  selected: Finding | null;
  hidden: Set<number>;
  shows: { names: boolean; traces: boolean; swept: boolean };
  isPlaying: boolean;
}

/** Changes the state, and has the page follow. */
type Update = (changes?: Partial<State>) => void;

/** A parallel projection onto the stage. */
interface Projection {
  width: number;
  height: number;
  /** Pixels to a unit of the scene. */
  scale: number;
  /** In pixels to the right, downward and towards the viewer. */
  frame: Frame;
}

/** Shows the parts in these frames. A part without one has no pose here. */
type Painter = (state: State, frames: (Frame | null)[], projection: Projection) => void;
