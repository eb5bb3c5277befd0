// What the page's modules share: first the daemon's reports, then the model, then the picture.
type NodeKind = 'switch' | 'host' | 'router' | 'aggregation';
type LinkState = 'active' | 'slow' | 'drained' | 'inactive' | 'down';
type NodeRow = [name: string, guid: string, kind: NodeKind, lid: number, portGuid: string];
type LinkRow = [
  a: number,
  aPort: number,
  b: number,
  bPort: number,
  rate: string,
  state: LinkState,
  routes: number,
  loadFromA: number,
  loadFromB: number,
  cableErrors?: number,
  errorText?: string,
];

interface MapReport {
  version: string;
  summary: string;
  master: boolean;
  subnet_up: boolean;
  routing: { engine: string; explanation: string; credit_loop: string } | null;
  problems: string[];
  has_counters: boolean;
  nodes?: NodeRow[];
  links?: LinkRow[];
}
interface ShapeReport {
  kind: 'tree' | 'grid' | 'groups' | 'graph';
  places: Record<string, number[]>;
}
interface Named {
  name: string;
  guid: string;
}
interface PathReport {
  source: Named & { port: number };
  destination: Named;
  sl?: number;
  hops: (Named & { in_port: number; out_port: number; vl?: number })[];
}
interface JobReport {
  hosts: Named[];
  links: { from: Named & { port: number }; flows: number }[];
}
interface EventsReport {
  events: { number: number; time: number; level: string; text: string }[];
  last: number;
}
interface Recorded {
  map: MapReport;
  shape: ShapeReport;
  tables: Record<string, string> | null;
}

/** A daemon, or what a file holds. Each call rejects with a message for the operator. */
interface Source {
  isLive: boolean;
  map(knownVersion: string): Promise<MapReport>;
  shape(): Promise<ShapeReport>;
  path(from: string, to: string): Promise<PathReport>;
  job(hosts: string): Promise<JobReport>;
  events(after: number): Promise<EventsReport>;
}

interface Device extends Named {
  /** The name without what managed switches put around it. */
  label: string;
  kind: NodeKind;
  lid: number;
  portGuid: string;
  /** It has left the fabric since the page was opened. */
  absent: boolean;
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
/** What stands out while the rest is dimmed. A link's number is its heat from 0 to 1, or null to keep its colour. */
interface Focus {
  devices: Set<Device>;
  links: Map<Link, number | null>;
}
/** A way to colour links. */
interface Colouring {
  /** Higher is drawn later, and speaks for a strand or tile. */
  weight(link: Link): number;
  /** Null for a link with nothing to say. */
  colour(link: Link): string | null;
  /** Every link has a colour, on a scale. */
  isScale: boolean;
  legend: [colour: string, meaning: string][];
}
