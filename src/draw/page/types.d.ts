/** The data that `data.rs` writes into the page, and the script's state. */

type Vector = [number, number, number];

/** An origin and three axes. */
type Frame = [Vector, Vector, Vector, Vector];

/** The poses that make up one, each with its share. */
type Blend = [index: number, weight: number][];

/** Lengths are in the scene's own unit. Values on axes and in plots are in the units shown beside them. */
interface Scene {
  title: string;
  summary: string;
  hasPassed: boolean;
  isSpatial: boolean;
  /** False if there is nothing but dials. */
  isToScale: boolean;
  /** The last still is the first again. */
  isCyclic: boolean;
  view: { azimuth: number; elevation: number };
  /** The middle of the whole motion, and its width and height in the first view. */
  centre: Vector;
  extent: [number, number];
  /** The file's unit of length. */
  unit: { name: string; size: number };
  /** The stills are a grid over these, of which the last varies fastest, and then any further lines. */
  axes: Axis[];
  stills: number;
  lines: Line[];
  /** The mechanism locks, and the axes cover only what it can reach. */
  isCutShort: boolean;
  studies: Study[];
  /** Where each pose that follows the stills lies on the axes. The first is the assembled pose. */
  marked: (number | null)[][];
  parts: Part[];
  /** From back to front. */
  figures: Figure[];
  labels: Spot[];
  traces: Spot[];
  findings: Finding[];
  leftOut: number;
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
  /** Those of the grid: none if there is no grid. */
  steps: number;
  isTime: boolean;
  /** The grid's stills are too far apart to blend, so the nearest is shown. */
  isCoarse: boolean;
}

/** Stills at even steps over the whole of one axis, with the others held. */
interface Line {
  axis: number;
  /** Where its first still lies. */
  at: number[];
  first: number;
  stride: number;
  steps: number;
  isCoarse: boolean;
}

interface Study {
  name: string;
  /** Only those of the run that is played have a `time`. */
  events: { text: string; when: string; time: number | null }[];
  leftOut: number;
  /** Its ledger and its strained springs. */
  rows: [word: string, text: string][];
}

interface Part {
  name: string;
  colour: string;
  layers: number[];
  isFixed: boolean;
  isBody: boolean;
  /** Round its figures, in its own frame. */
  box: [Vector, Vector] | null;
  /** For a dial, its shaft's angle in each pose, with all its turns. */
  angles: (number | null)[] | null;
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
  caption: string;
  /** One for each still, and then for each marked pose. */
  values: (number | null)[];
  /** The values that have only part of the depth of an overlap with a mesh. */
  rough: number[];
  /** The least and the greatest value over the builds, in some stills. */
  band: [still: number, low: number | null, high: number | null][];
  /** What the check found, and where on each axis. */
  dots: { at: (number | null)[]; value: number }[];
  ends: [number, number];
  ticks: [value: number, text: string][];
  /** The stretches of each axis. */
  failsOver: [number, number][][];
}

interface Pose {
  /** The value on each axis. */
  at: number[];
  /** The marked pose that is shown, in place of one between the stills. */
  marked: number | null;
  blend: Blend;
  /** The still that numbers are read from, and words for where it is, unless it is this very pose. */
  sample: { still: number; place: string } | null;
}

interface State extends Pose {
  /** The axis that plays, and that plots and traces run along. */
  axis: number;
  selected: Finding | null;
  hidden: Set<number>;
  shows: { names: boolean; traces: boolean; swept: boolean };
  isPlaying: boolean;
  /** The dials that turn too fast to follow in play: 1 for anticlockwise, and -1 for clockwise. */
  spins: Map<number, number>;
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
