// Answers from the file that `weftctl route --html` wrote, by following its forwarding tables.
import { Fabric, isHost, neighbours, otherEnd, portAt } from './fabric.js';
import { expandHostlist } from './hostlist.js';
import { isNumber, named, search } from './search.js';

const LONGEST_ROUTE = 64;

/** @type {(device: Device) => Named} */
const asPort = device => ({ name: device.name, guid: device.portGuid });

/** @implements {Source} */
export class Recording {
  /** @param {Recorded} recorded */
  constructor(recorded) {
    this.isLive = false;
    this.recorded = recorded;
    this.fabric = new Fabric();
    this.fabric.update(recorded.map);
    this.tables = new Map(Object.entries(recorded.tables || {}).map(([guid, row]) => [guid, atob(row)]));
    this.groups = new Map(
      Object.entries(recorded.groups).map(([guid, { ports, entries }]) => [guid, { ports, entries: atob(entries) }]),
    );
  }

  /** @type {Source['ask']} */
  async ask(report, fields) {
    if (report === 'map' || report === 'shape') return this.recorded[report];
    if (report === 'path') return this.path(String(fields.from), String(fields.to));
    if (report === 'contention') return this.contention(String(fields.hosts));
    throw new Error('only a running weftd can tell that');
  }

  /** @type {(from: string, to: string) => PathReport} */
  path(from, to) {
    const [source, destination] = [this.theOne(from), this.theOne(to)];
    const [cable] = source.kind === 'switch' ? [] : source.links.values();
    const first = cable ? otherEnd(cable, source) : source;
    let entry = cable ? portAt(cable, first) : 0;
    const links = cable && cable.state === 'down' ? null : this.follow(first, destination);
    if (!links) throw new Error(`no route leads from ${source.name} to ${destination.name}`);
    const hops = links.map(([at, link]) => {
      const hop = { name: at.name, guid: at.guid, in_port: entry, out_port: portAt(link, at) };
      const choices = this.choices(at, destination).map(choice => portAt(choice, at));
      entry = portAt(link, otherEnd(link, at));
      return choices.length > 1 ? { ...hop, choices } : hop;
    });
    const spread = this.spread(new Map([[first, 1]]), destination).map(([at, link, share]) => ({
      from: { name: at.name, guid: at.guid, port: portAt(link, at) },
      share,
    }));
    return {
      source: { ...asPort(source), port: cable ? portAt(cable, source) : 0 },
      destination: asPort(destination),
      hops,
      spread: hops.some(hop => 'choices' in hop) ? { links: spread } : null,
    };
  }

  /** @type {(list: string) => ContentionReport} */
  contention(list) {
    /** @type {Map<Device, Map<number, number>>} */
    const flows = new Map();
    const rails = this.railsOf(list);
    for (const rail of rails) {
      /** @type {Map<Device, number>} */
      const senders = new Map();
      for (const [first] of rail.map(neighbours)) if (first) senders.set(first, (senders.get(first) || 0) + 1);
      for (const host of rail) {
        for (const [at, link, amount] of this.spread(senders, host)) {
          const ports = flows.get(at) || new Map();
          flows.set(at, ports.set(portAt(link, at), (ports.get(portAt(link, at)) || 0) + amount));
        }
      }
    }
    const links = [...flows].flatMap(([{ name, guid }, ports]) =>
      [...ports].map(([port, count]) => ({ from: { name, guid, port }, flows: Math.ceil(count - 1e-6) })),
    );
    const model = this.groups.size > 0 ? 'even spreading' : null;
    return { hosts: rails.flat().map(asPort), links: links.sort((a, b) => b.flows - a.flows), model };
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
    const found = named(this.fabric, text);
    if (found.length === 1) return found[0];
    const similar = search(this.fabric, text).flatMap(each => ('guid' in each ? each : []));
    const candidates = (found.length > 0 ? found : similar).slice(0, 8);
    const listing = candidates.map(device => `${device.name} (${device.guid})`).join(', ');
    if (found.length > 0) throw new Error(`'${text}' is ambiguous; give the GUID of one of: ${listing}`);
    throw new Error(`nothing has the name, GUID or LID '${text}'${listing ? `; similar: ${listing}` : ''}`);
  }

  /** @type {(at: Device, destination: Device) => Link | undefined} The cable of the static route, if it is up. */
  exit(at, destination) {
    if (this.tables.size === 0) throw new Error('this file has no forwarding tables: there are none, or over 32 MiB');
    const link = at.links.get((this.tables.get(at.guid) || '').charCodeAt(destination.lid));
    return link && link.state === 'down' ? undefined : link;
  }

  /** @type {(at: Device, destination: Device) => Link[]} Those among which the switch chooses by load, if it does. */
  choices(at, { lid }) {
    const groups = this.groups.get(at.guid);
    const group = groups ? 256 * groups.entries.charCodeAt(2 * lid) + groups.entries.charCodeAt(2 * lid + 1) : 0;
    return groups && group > 0 ? groups.ports[group].flatMap(port => at.links.get(port) || []) : [];
  }

  /**
   * @param {Map<Device, number>} senders How much each switch gets from its hosts.
   * @param {Device} destination
   * @returns {[Device, Link, number][]} How much leaves each switch for another, if all spread it evenly.
   */
  spread(senders, destination) {
    /** @type {Map<Device, Link[]>} A switch comes after all that it leads to. */
    const exits = new Map();
    const seen = new Set();
    /** @type {(at: Device) => void} */
    const visit = at => {
      if (seen.has(at)) return;
      seen.add(at);
      const choices = this.choices(at, destination);
      const all = choices.length > 0 ? choices : [this.exit(at, destination) || []].flat();
      const trunks = all.filter(link => otherEnd(link, at).kind === 'switch');
      for (const link of trunks) visit(otherEnd(link, at));
      exits.set(at, trunks);
    };
    for (const first of senders.keys()) visit(first);
    const amounts = new Map(senders);
    return [...exits].reverse().flatMap(([at, links]) =>
      links.map(link => {
        const amount = (amounts.get(at) || 0) / links.length;
        amounts.set(otherEnd(link, at), (amounts.get(otherEnd(link, at)) || 0) + amount);
        return /** @type {[Device, Link, number]} */ ([at, link, amount]);
      }),
    );
  }

  /**
   * @param {Device} first
   * @param {Device} destination
   * @returns {[Device, Link][] | null} Each switch with the cable that the packet leaves by, or null if it is lost.
   */
  follow(first, destination) {
    /** @type {[Device, Link][]} */
    const steps = [];
    for (let at = first; at !== destination;) {
      const link = this.exit(at, destination);
      if (!link || steps.length === LONGEST_ROUTE) return null;
      steps.push([at, link]);
      at = otherEnd(link, at);
    }
    return steps;
  }
}
