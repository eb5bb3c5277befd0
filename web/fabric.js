// The model of the moment that is shown. Devices and cables keep their objects from one moment to the next.
import { groupBy } from './collections.js';

const collator = new Intl.Collator('en', { numeric: true });

/** @type {(name: string) => string} A managed switch's own name, with its board if it is a director. */
const shortName = name =>
  name.replace(/^MF\d;([^:]+):[^/]*(?:\/([LS]\d+))?.*/, (_, box, chip) => box + (chip ? `/${chip}` : ''));

/** @type {(a: Device, b: Device) => number} The order does not change when one of them dies. */
export const byName = (a, b) => collator.compare(a.short, b.short) || (a.guid < b.guid ? -1 : 1);

/** @type {(link: Link, device: Device) => Device} */
export const otherEnd = (link, device) => (link.a === device ? link.b : link.a);

/** @type {(link: Link, device: Device) => number} */
export const portAt = (link, device) => (link.a === device ? link.aPort : link.bPort);

/** @type {(device: Device) => Device[]} */
export const neighbours = device => [...device.links.values()].map(link => otherEnd(link, device));

/** @type {(device: Device) => boolean} */
export const isHost = device => device.kind === 'host' || device.kind === 'router';

/** @type {(link: Link) => boolean} The switch is to blame, not the cable. */
export const isOfDeadSwitch = ({ a, b }) => (a.absent && a.kind === 'switch') || (b.absent && b.kind === 'switch');

/** @type {(link: Link) => string} The same from either end, and what the daemon takes for that cable. */
export const linkKey = link => [`${link.a.guid}:${link.aPort}`, `${link.b.guid}:${link.bPort}`].sort()[0];

/** @type {(link: Link) => string} */
export const linkName = link =>
  [`${link.a.label}:${link.aPort}`, `${link.b.label}:${link.bPort}`].sort(collator.compare).join(' ↔ ');

/** @type {(members: Device[]) => string} Such as "leaf0–17" or "rack1-sw +7". They must be in order of name. */
export function titleOf(members) {
  const [first, last] = [members[0].short, members[members.length - 1].short];
  if (members.length === 1) return members[0].label;
  const [, stem, from] = /^(.*?)(\d*)$/.exec(first) || [];
  const to = last.startsWith(stem) ? last.slice(stem.length) : '';
  const isRun = from !== '' && Number(to) - Number(from) === members.length - 1;
  return isRun ? `${first}–${Number(to)}` : `${members[0].label} +${members.length - 1}`;
}

/** @type {(devices: Iterable<Device>) => void} A missing device has no LID. */
function tellNamesakesApart(devices) {
  for (const namesakes of groupBy(devices, device => device.short).values()) {
    if (namesakes.length === 1) continue;
    for (const device of namesakes) {
      const mark = device.lid ? ` (LID ${device.lid})` : ` (${device.guid})`;
      Object.assign(device, { label: device.short + mark, title: device.name + mark });
    }
  }
}

/** @type {(devices: Device[], row: LinkRow, since: number | null) => Link} */
function linkFor(devices, row, since) {
  const [near, aPort, far, bPort, rate, state, routes, fromA, fromB, cableErrors = 0, errorText = ''] = row;
  const [a, b] = [devices[near], devices[far]];
  const known = a.links.get(aPort);
  /** @type {[number, number]} */
  const loads = [fromA, fromB];
  const link = { a, aPort, b, bPort, rate, state, routes, loads, cableErrors, errorText, since };
  return Object.assign(known && known === b.links.get(bPort) ? known : {}, link, { isHeld: false, flaps: false });
}

export class Fabric {
  constructor() {
    /** @type {Map<string, Device>} By node GUID. */
    this.devices = new Map();
    /** @type {Map<string, Device>} */
    this.byPortGuid = new Map();
    /** @type {Set<Link>} */
    this.links = new Set();
  }

  /**
   * @param {Partial<MapReport>} report
   * @returns {boolean} Whether there are other devices or cables to draw than before.
   */
  update(report) {
    const { nodes = [], links = [], missing = { nodes: [], links: [] } } = report;
    const [oldDevices, oldLinks] = [this.devices, this.links];
    const devices = [
      ...nodes.map(row => this.deviceFor(row, null)),
      ...missing.nodes.map(([name, guid, kind, since]) => this.deviceFor([name, guid, kind, 0, guid], since)),
    ];
    this.devices = new Map(devices.map(device => [device.guid, device]));
    this.links = new Set([
      ...links.map(row => linkFor(devices, row, null)),
      ...missing.links.map(([a, p, b, q, since]) => linkFor(devices, [a, p, b, q, '', 'down', 0, 0, 0], since)),
    ]);
    for (const device of devices) device.links = new Map();
    for (const link of this.links) {
      link.a.links.set(link.aPort, link);
      link.b.links.set(link.bPort, link);
    }
    devices.forEach((device, i) => {
      const own = [...device.links.values()];
      device.absent = i >= nodes.length || (own.length > 0 && own.every(link => link.state === 'down'));
    });
    this.notePorts(devices, report);
    tellNamesakesApart(devices);
    return (
      oldDevices.size !== this.devices.size ||
      oldLinks.size !== this.links.size ||
      devices.some(device => !oldDevices.has(device.guid)) ||
      [...this.links].some(link => !oldLinks.has(link))
    );
  }

  /** @type {(row: NodeRow, since: number | null) => Device} */
  deviceFor([name, guid, kind, lid, portGuid, virtualPorts = []], since) {
    const short = kind === 'switch' ? shortName(name) : name;
    return Object.assign(this.devices.get(guid) || { links: new Map(), absent: false }, {
      name,
      short,
      label: short,
      title: name,
      guid,
      kind,
      lid,
      portGuid,
      ports: [],
      virtualPorts,
      since,
    });
  }

  /** @type {(devices: Device[], report: Partial<MapReport>) => void} */
  notePorts(devices, { ports = [], held = [], flapping = [] }) {
    this.byPortGuid = new Map(devices.map(device => [device.portGuid, device]));
    for (const [node, number, lid, guid, lidCount] of ports) {
      devices[node].ports.push({ number, lid, guid, lidCount });
      this.byPortGuid.set(guid, devices[node]);
    }
    /** @type {(places: PlaceRow[]) => Link[]} */
    const linksAt = places => places.flatMap(([guid, port]) => this.linkAt({ guid, port }) || []);
    for (const link of linksAt(held)) link.isHeld = true;
    for (const link of linksAt(flapping)) link.flaps = true;
  }

  /** @type {(end: { guid: string, port: number }) => Link | undefined} */
  linkAt({ guid, port }) {
    const device = this.devices.get(guid);
    return device && device.links.get(port);
  }

  /** @type {(key: string) => Link | undefined} By either end, as GUID:PORT. */
  linkByKey(key) {
    const [guid, port] = key.split(':');
    return this.linkAt({ guid, port: Number(port) });
  }

  /** @returns {Device[]} Those that get a tile: the switches or, if there are none, the hosts. */
  drawn() {
    const all = [...this.devices.values()];
    const switches = all.filter(device => device.kind === 'switch');
    return (switches.length > 0 ? switches : all).sort(byName);
  }
}
