// Answers from the file that `weftctl route --html` wrote, by following its forwarding tables.
import { isHost, isNumber, neighbours, otherEnd } from './fabric.js';
import { expandHostlist } from './hostlist.js';

const LONGEST_ROUTE = 64;

/** @type {(link: Link, device: Device) => number} */
const portAt = (link, device) => (link.a === device ? link.aPort : link.bPort);

/** @type {(device: Device) => Named} */
const asPort = device => ({ name: device.name, guid: device.portGuid });

/** @implements {Source} */
export class Recording {
  /**
   * @param {Recorded} recorded
   * @param {import('./fabric.js').Fabric} fabric
   */
  constructor(recorded, fabric) {
    this.isLive = false;
    this.recorded = recorded;
    this.fabric = fabric;
    this.tables = new Map(Object.entries(recorded.tables || {}).map(([guid, row]) => [guid, atob(row)]));
  }

  async map() {
    return this.recorded.map;
  }
  async shape() {
    return this.recorded.shape;
  }
  async events() {
    return { events: [], last: 0 };
  }

  /** @type {Source['path']} */
  async path(from, to) {
    const [source, destination] = [this.theOne(from), this.theOne(to)];
    const [cable] = source.kind === 'switch' ? [] : source.links.values();
    const first = cable ? otherEnd(cable, source) : source;
    let entry = cable ? portAt(cable, first) : 0;
    const links = cable && cable.state === 'down' ? null : this.follow(first, destination);
    if (!links) throw new Error(`no route leads from ${source.name} to ${destination.name}`);
    const hops = links.map(([at, link]) => {
      const hop = { name: at.name, guid: at.guid, in_port: entry, out_port: portAt(link, at) };
      entry = portAt(link, otherEnd(link, at));
      return hop;
    });
    return {
      source: { ...asPort(source), port: cable ? portAt(cable, source) : 0 },
      destination: asPort(destination),
      hops,
    };
  }

  /** @type {Source['job']} */
  async job(list) {
    /** @type {Map<Device, Map<number, number>>} */
    const flows = new Map();
    const rails = this.railsOf(list);
    for (const rail of rails) {
      /** @type {Map<Device, number>} */
      const senders = new Map();
      for (const [first] of rail.map(neighbours)) if (first) senders.set(first, (senders.get(first) || 0) + 1);
      for (const [first, count] of senders) {
        for (const [at, link] of rail.flatMap(host => (this.follow(first, host) || []).slice(0, -1))) {
          const ports = flows.get(at) || new Map();
          flows.set(at, ports.set(portAt(link, at), (ports.get(portAt(link, at)) || 0) + count));
        }
      }
    }
    const links = [...flows].flatMap(([{ name, guid }, ports]) =>
      [...ports].map(([port, count]) => ({ from: { name, guid, port }, flows: count })),
    );
    return { hosts: rails.flat().map(asPort), links: links.sort((a, b) => b.flows - a.flows) };
  }

  /**
   * @param {string} list
   * @returns {Device[][]} The first adapter of each host, then the second, and so on.
   */
  railsOf(list) {
    /** @type {Map<string, Device[]>} */
    const byHost = new Map();
    for (const device of [...this.fabric.devices.values()]
      .filter(isHost)
      .sort((a, b) => a.name.localeCompare(b.name))) {
      const [full] = device.name.toLowerCase().split(' ');
      for (const host of new Set([full, full.split('.')[0]]))
        if (!isNumber(host)) byHost.set(host, [...(byHost.get(host) || []), device]);
    }
    /** @type {Device[][]} */
    const rails = [];
    for (const name of new Set(expandHostlist(list)))
      (byHost.get(name.toLowerCase()) || [this.theOne(name)]).forEach((device, i) =>
        (rails[i] = rails[i] || []).push(device),
      );
    return rails;
  }

  /**
   * @param {string} text
   * @returns {Device}
   */
  theOne(text) {
    const found = this.fabric.named(text);
    if (found.length === 1) return found[0];
    const candidates = (found.length > 0 ? found : this.fabric.search(text)).slice(0, 8);
    const listing = candidates.map(device => `${device.name} (${device.guid})`).join(', ');
    if (found.length > 0) throw new Error(`'${text}' is ambiguous; give the GUID of one of: ${listing}`);
    throw new Error(`nothing has the name, GUID or LID '${text}'${listing ? `; similar: ${listing}` : ''}`);
  }

  /**
   * @param {Device} first
   * @param {Device} destination
   * @returns {[Device, Link][] | null} Each switch with the cable that the packet leaves by, or null if it is lost.
   */
  follow(first, destination) {
    if (this.tables.size === 0) throw new Error('this file has no forwarding tables: there are none, or over 32 MiB');
    /** @type {[Device, Link][]} */
    const steps = [];
    for (let at = first; at !== destination;) {
      const link = at.links.get((this.tables.get(at.guid) || '').charCodeAt(destination.lid));
      if (!link || link.state === 'down' || steps.length === LONGEST_ROUTE) return null;
      steps.push([at, link]);
      at = otherEnd(link, at);
    }
    return steps;
  }
}
