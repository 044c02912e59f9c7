/** What `src/playground` is asked and answers, and what passes between the page, its workers and its picture. */

/** In UTF-16 code units. */
type Span = [number, number];

interface Source {
  path: string;
  text: string;
}

type SaveKind = "drawing" | "svg" | "dxf" | "csv" | "json";

interface Answers {
  keep: null;
  import: Product;
  read: Reading;
  complete: { span: Span; items: { label: string; category: string; doc: string | null }[] };
  hover: { span: Span; doc: string } | null;
  check: Verdicts;
  view: Product;
  solve: Product;
  save: Product;
}

interface Question<Ask extends keyof Answers = keyof Answers> {
  ask: Ask;
  path: string;
  text?: string;
  at?: number;
  kind?: SaveKind;
}

/** A text if there is one, and what the user should know either way. */
interface Product {
  text: string | null;
  notes: string;
}

interface Reading {
  colours: [Span, string][];
  squiggles: Squiggle[];
  handles: Handles;
}

interface Verdicts {
  summary: string;
  hasPassed: boolean;
  squiggles: Squiggle[];
  hints: { at: number; label: string; details: string[] }[];
}

interface Squiggle {
  span: Span;
  severity: "error" | "warning";
  code: string;
  message: string;
  fixes: { title: string; edits: [Span, string][] }[];
}

interface Handles {
  params: Slider[];
  pins: { name: string; coordinates: (Coordinate | null)[] }[];
}

/** A number in the text, without its unit. */
interface Numeral {
  span: Span;
  value: number;
}

interface Slider extends Numeral {
  name: string;
  unit: string;
  range: [number, number] | null;
  /** It is a plain whole number, which a loop or a gear may need. */
  mayCount: boolean;
}

interface Coordinate extends Numeral {
  /** Its unit, in the file's unit of length. */
  size: number;
}

type ToWorker = { module: WebAssembly.Module; files: Map<string, Uint8Array> } | { question: Question };
type FromWorker = { answer: unknown } | { progress: number } | { failure: string };

/** What one picture hands on to the next. */
interface Carried {
  drives: [string, number][];
  isPlaying: boolean;
  /** The part of the plane that is in view, in the scene's own unit. */
  frame: { centre: number[]; extent: number[]; unit: number } | null;
}

/** How a picture stands. */
interface Sighting extends Carried {
  /** The places of the fixed pins that are in view, in pixels. */
  pins: { name: string; x: number; y: number }[];
  /** Pixels to the file's unit of length. */
  scale: number;
}
