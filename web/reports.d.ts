// What the page uses of the daemon's reports. Times are seconds since 1970.
type NodeKind = 'switch' | 'host' | 'router' | 'aggregation';
type LinkState = 'active' | 'slow' | 'drained' | 'inactive' | 'down';
type VirtualPortRow = [name: string, guid: string, lid: number, index: number, isActive: boolean];
type NodeRow = [name: string, guid: string, kind: NodeKind, lid: number, portGuid: string, hosted?: VirtualPortRow[]];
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
type PlaceRow = [guid: string, port: number];

interface MapReport {
  version: string;
  summary: string;
  master: boolean;
  subnet_up: boolean;
  routing: { engine: string; explanation: string; credit_loop: string; management_routes_safe: boolean } | null;
  problems: string[];
  has_counters: boolean;
  nodes?: NodeRow[];
  links?: LinkRow[];
  ports?: [node: number, port: number, lid: number, guid: string, lidCount: number][];
  missing?: {
    nodes: [name: string, guid: string, kind: NodeKind, since: number | null][];
    links: [a: number, aPort: number, b: number, bPort: number, since: number | null][];
  };
  flapping?: PlaceRow[];
  held?: PlaceRow[];
  state: string;
  other_master: { name: string } | null;
  time: number;
  at?: number;
  in_gap?: boolean;
  swept: number | null;
  counted: number | null;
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
  source: Named & { port: number; virtual_port?: Named };
  destination: Named & { virtual_port?: Named };
  sl?: number;
  hops: (Named & { in_port: number; out_port: number; vl?: number; choices?: number[] })[];
  spread?: { links: { from: Named & { port: number }; share: number }[] } | null;
}
interface ContentionReport {
  hosts: Named[];
  links: { from: Named & { port: number }; flows: number }[];
  model?: string | null;
}
interface End extends Named {
  port: number;
}
interface Period {
  since: number;
  until: number;
}
interface FabricEvent {
  run: number;
  number: number;
  time: number;
  level: string;
  guids: string[];
  ports: (number | null)[];
  text: string;
}
interface EventsReport {
  events: FabricEvent[];
  last: number;
  run: number;
}
interface Mark {
  time: number;
  level: string;
  kind: string;
  count: number;
}
interface HistoryReport {
  kept: boolean;
  problem?: string;
  now: number;
  first: number | null;
  marks: Mark[];
  changes: number[];
  recordings?: Period[];
}
interface CounterStep extends Period {
  sent_bytes_per_second: number;
  received_bytes_per_second: number;
  wait_per_second: number;
  errors: number;
  counts: Record<string, number>;
}
interface LinkHistory extends Period {
  ends: (End & { steps: CounterStep[] })[];
  down: { since: number | null; until: number | null }[];
}
interface UsersReport {
  hosts: Named[];
  jobs?: JobRun[];
  died?: number;
}
interface JobRun {
  id: string;
  started: number;
  ended: number | null;
}
interface JobSummary extends JobRun {
  route: string;
  host_count: number;
  hostlist: string;
  dead_hosts: string[];
  routes: { moved: number; collisions_before: number; collisions: number; refusal: string | null } | null;
}
interface JobsReport {
  jobs: JobSummary[];
  notes: string[];
}
interface JobHost {
  name: string;
  state: 'up' | 'degraded' | 'dead' | 'unknown';
  ports: { guid: string; node_guid: string | null }[];
}
interface JobReport extends JobSummary {
  hosts: JobHost[];
  links: { from: End; is_trunk: boolean; in_use: boolean; sent_bytes: number[] | null }[];
  traffic: { sent_bytes: number; received_bytes: number; host_wait: number; switch_wait: number } | null;
  faults: { time: number; until: number | null; text: string; ends: End[] }[];
  errors: (Period & { name: string; from: End; text: string })[];
  other_runs: Omit<JobRun, 'id'>[];
  notes: string[];
}
interface Recorded {
  map: MapReport;
  shape: ShapeReport;
  tables: Record<string, string> | null;
  groups: Record<string, { ports: number[][]; entries: string }>;
}

