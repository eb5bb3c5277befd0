// What the page's modules share: first what is asked and shown, then the model, then the picture.
/** What is false, empty or null is left out. */
type Child = Node | string | false | null | undefined;
/** Those that are null are not sent. */
type Fields = Record<string, string | number | null>;
/** A daemon, or what a file holds. A call rejects with a message for the operator. */
interface Source {
  isLive: boolean;
  ask(report: string, fields: Fields): Promise<any>;
}
/** By report, its result or an Error. */
type Answers = Record<string, any>;
/** What is selected, as the URL has it. */
type Topic = Record<string, string>;
interface View {
  mode: string;
  /** Null for the present. */
  at: string | null;
  list: string;
  topic: Topic | null;
}
/** All that the daemon has said of one moment. */
interface Moment {
  at: View['at'];
  /** Null before the first answer, and after a refusal. */
  map: MapReport | null;
  /** By the browser's clock, in milliseconds. */
  received: number;
  shape: (ShapeReport & { cabling: string }) | null;
  events: FabricEvent[];
  cursor: { after: number; run: number } | null;
  jobs: JobsReport | Error | null;
  refusal: string;
}
/** What panels are made from, and what their buttons can do. */
interface Context {
  fabric: import('./fabric.js').Fabric;
  moment: Moment;
  /** A daemon answers, and not a file. */
  isLive: boolean;
  hasHistory: boolean;
  /** What a plot covers. */
  period: Period;
  open(topic: Topic): void;
  /** Opens it, and brings it into view. */
  closeInOn(topic: Topic): void;
  /** Shows what came of an event at that time. */
  visit(time: number): void;
  drawnWith(link: Link): Link[];
}
interface Subject {
  title: string;
  body: Child[];
  focus: Focus | null;
  /** What the time slider marks. */
  period?: Period;
}
interface Faults {
  /** The missing ones, but not those behind a dead switch. */
  devices: Device[];
  /** Not those of missing devices. */
  links: Link[];
  missing: number;
  flapping: number;
}

interface Device extends Named {
  /** The name without what managed switches put around it. */
  short: string;
  /** The short and the whole name, each with the LID if another device has the same. */
  label: string;
  title: string;
  kind: NodeKind;
  lid: number;
  portGuid: string;
  /** Empty unless it has several ports or LIDs. */
  ports: { number: number; lid: number; guid: string; lidCount: number }[];
  virtualPorts: VirtualPortRow[];
  absent: boolean;
  /** Since when it has been absent, if that is known. */
  since: number | null;
  links: Map<number, Link>;
}
interface Link {
  a: Device;
  aPort: number;
  b: Device;
  bPort: number;
  rate: string;
  state: LinkState;
  routes: number;
  /** In percent, from a and from b. */
  loads: [number, number];
  cableErrors: number;
  errorText: string;
  /** Since when it has been down, if that is known. */
  since: number | null;
  flaps: boolean;
  isHeld: boolean;
}

type Point = [number, number];
interface Size {
  width: number;
  height: number;
}
/** A switch with its hosts folded in. `x` and `y` are its centre. */
interface Tile {
  x: number;
  y: number;
  size: number;
  /** Where its name goes, and how wide that may be. */
  side: 'above' | 'below' | 'inside';
  room: number;
  /** With less room than this, in pixels, it is tilted. */
  tiltBelow?: number;
}
interface Frame extends Size {
  x: number;
  y: number;
}
interface Caption {
  x: number;
  y: number;
  text: string;
  room: number;
  tilt?: 'up' | 'down';
  tiltBelow?: number;
}
interface Layout {
  title: string;
  tiles: Map<Device, Tile>;
  frames: Frame[];
  captions: Caption[];
  /** The lines of a cable between two tiles. */
  course(a: Device, b: Device): Point[][];
  /** Where there are too many cables to draw each, the band that one runs in. */
  band?(a: Device, b: Device): { key: string; course: () => Point[][] };
}
/** Cables that are drawn as one. */
interface Strand {
  lines: Point[][];
  links: Link[];
}
/** What stands out while the rest is dimmed. A link's number is its share of the busiest one's use. */
interface Focus {
  devices: Set<Device>;
  links: Map<Link, number>;
  /** Hosts that are marked. */
  dead: Device[];
  /** For the legend. */
  meaning: string;
}
/** A way to colour links. */
interface Colouring {
  /** Higher is drawn later, and speaks for a strand or tile. */
  weight(link: Link): number;
  /** Null for a link with nothing to say. */
  colour(link: Link): string | null;
  /** Every link has a colour, on a scale. */
  isScale: boolean;
  /** Colours, each with its meaning. */
  legend: string[][];
}
