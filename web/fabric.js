// The model. It remembers what has left since the page was opened, so that a failure shows and nothing moves.

const collator = new Intl.Collator('en', { numeric: true });

/** @type {(name: string) => string} A managed switch's own name, with its board if it is a director. */
const shortName = name =>
  name.replace(/^MF\d;([^:]+):[^/]*(?:\/([LS]\d+))?.*/, (_, box, chip) => box + (chip ? `/${chip}` : ''));

/** @type {(text: string) => boolean} Such text is a GUID or LID, whatever a host calls itself. */
export const isNumber = text => /^(\d+|0x[0-9a-f]+|[0-9a-f]{16})$/i.test(text);

/** @type {(a: Device, b: Device) => number} */
export const byName = (a, b) => collator.compare(a.label, b.label);

/** @type {(link: Link, device: Device) => Device} */
export const otherEnd = (link, device) => (link.a === device ? link.b : link.a);

/** @type {(device: Device) => Device[]} */
export const neighbours = device => [...device.links.values()].map(link => otherEnd(link, device));

/** @type {(device: Device) => boolean} */
export const isHost = device => device.kind === 'host' || device.kind === 'router';

/** @type {(link: Link) => string} */
export const linkName = link =>
  [`${link.a.label}:${link.aPort}`, `${link.b.label}:${link.bPort}`].sort(collator.compare).join(' ↔ ');

/** @type {(members: Device[]) => string} Such as "leaf0–17" or "rack1-sw +7". They must be in order of name. */
export function titleOf(members) {
  const [first, last] = [members[0].label, members[members.length - 1].label];
  if (members.length === 1) return first;
  const [, stem, from] = /^(.*?)(\d*)$/.exec(first) || [];
  const to = last.startsWith(stem) ? last.slice(stem.length) : '';
  const isRun = from !== '' && Number(to) - Number(from) === members.length - 1;
  return isRun ? `${first}–${Number(to)}` : `${first} +${members.length - 1}`;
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
   * @param {NodeRow[]} nodeRows
   * @param {LinkRow[]} linkRows
   * @returns {boolean} Whether there is a new cable or device.
   */
  update(nodeRows, linkRows) {
    let hasGrown = false;
    for (const device of this.devices.values()) device.absent = true;
    for (const link of this.links) Object.assign(link, { state: 'down', routes: 0, loads: [0, 0] });
    const devices = nodeRows.map(([name, guid, kind, lid, portGuid]) => {
      const known = this.devices.get(guid);
      const label = kind === 'switch' ? shortName(name) : name;
      const device = Object.assign(known || { links: new Map() }, {
        name,
        label,
        guid,
        kind,
        lid,
        portGuid,
        absent: false,
      });
      hasGrown = hasGrown || !known;
      this.devices.set(guid, device);
      this.byPortGuid.set(portGuid, device);
      return device;
    });
    for (const [a, aPort, b, bPort, rate, state, routes, fromA, fromB, cableErrors = 0, errorText = ''] of linkRows) {
      const known = devices[a].links.get(aPort);
      const isSame = known !== undefined && known === devices[b].links.get(bPort);
      /** @type {Link} */
      const link = {
        a: devices[a],
        aPort,
        b: devices[b],
        bPort,
        rate,
        state,
        routes,
        loads: [fromA, fromB],
        cableErrors,
        errorText,
      };
      if (isSame) Object.assign(known, link);
      else this.plug(link);
      hasGrown = hasGrown || !isSame;
    }
    return hasGrown;
  }

  /** @param {Link} link */
  plug(link) {
    for (const old of [link.a.links.get(link.aPort), link.b.links.get(link.bPort)]) if (old) this.unplug(old);
    link.a.links.set(link.aPort, link);
    link.b.links.set(link.bPort, link);
    this.links.add(link);
  }

  /** @param {Link} link */
  unplug(link) {
    link.a.links.delete(link.aPort);
    link.b.links.delete(link.bPort);
    this.links.delete(link);
  }

  forgetAbsent() {
    for (const link of this.links) if (link.a.absent || link.b.absent) this.unplug(link);
    for (const device of this.devices.values()) if (device.absent) this.devices.delete(device.guid);
  }

  /** @returns {Device[]} Those that get a tile: the switches or, if there are none, the hosts. */
  drawn() {
    const all = [...this.devices.values()];
    const switches = all.filter(device => device.kind === 'switch');
    return (switches.length > 0 ? switches : all).sort(byName);
  }

  /**
   * @param {string} text
   * @returns {Device[]} Those whose name, first word, GUID or LID is `text`.
   */
  named(text) {
    const wanted = text.trim().toLowerCase();
    const guid = `0x${wanted.replace(/^0x/, '').padStart(16, '0')}`;
    const isGuid = /^(0x[0-9a-f]+|[0-9a-f]{16})$/.test(wanted);
    return [...this.devices.values()].filter(device => {
      if (isGuid && [device.guid, device.portGuid].includes(guid)) return true;
      if (isNumber(wanted)) return device.lid > 0 && device.lid === Number(wanted);
      const label = device.label.toLowerCase();
      return label === wanted || label.startsWith(`${wanted} `) || device.name.toLowerCase() === wanted;
    });
  }

  /**
   * @param {string} text
   * @returns {Device[]} Exact matches first, then those that contain it.
   */
  search(text) {
    const wanted = text.trim().toLowerCase();
    const similar = [...this.devices.values()].filter(
      device => device.name.toLowerCase().includes(wanted) || (wanted.length > 5 && device.guid.includes(wanted)),
    );
    return [...new Set([...this.named(text).sort(byName), ...similar.sort(byName)])];
  }
}
