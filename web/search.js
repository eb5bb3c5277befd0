// Finds devices and cables by what an operator types, or pastes from another tool.
import { byName } from './fabric.js';

/** @typedef {import('./fabric.js').Fabric} Fabric */

/** @type {(text: string) => boolean} Such text is a GUID or LID, whatever a host calls itself. */
export const isNumber = text => /^(\d+|0x[0-9a-f]+|[0-9a-f]{16})$/i.test(text);

/**
 * @param {string} text
 * @returns {string} The GUID in it, if it is one with colons, a GID or an IPoIB address. Otherwise the text.
 */
export function withPlainGuid(text) {
  const bytes = /^(?:(?:[0-9a-f]{2}:){12})?((?:[0-9a-f]{2}:){7}[0-9a-f]{2})$/i.exec(text);
  if (bytes) return `0x${bytes[1].replace(/:/g, '')}`;
  const words = /^(?:0x|[0-9a-f:]*:)?((?:[0-9a-f]{1,4}:){3}[0-9a-f]{1,4})$/i.exec(text);
  const digits = words && words[1].split(':').map(word => word.padStart(4, '0'));
  return digits ? `0x${digits.join('')}` : text;
}

/** @type {(text: string) => string} What the daemon takes for a port that is written as the page or ibstat has it. */
export const asOperand = text => withPlainGuid(text.trim()).replace(/^.* \(LID (\d+)\)$/, '$1');

/** @type {(device: Device) => string[]} */
const guidsOf = device => [device.guid, device.portGuid, ...device.ports.map(port => port.guid)];

/** @type {(device: Device, lid: number) => boolean} */
const hasLid = (device, lid) =>
  lid > 0 && (device.lid === lid || device.ports.some(port => lid >= port.lid && lid < port.lid + port.lidCount));

/**
 * @param {Fabric} fabric
 * @param {string} text
 * @returns {Device[]} Those whose name, first word, GUID or LID is `text`.
 */
export function named(fabric, text) {
  const wanted = withPlainGuid(text.trim()).toLowerCase();
  const guid = `0x${wanted.replace(/^0x/, '').padStart(16, '0')}`;
  const isGuid = /^(0x[0-9a-f]+|[0-9a-f]{16})$/.test(wanted);
  const lid = isNumber(wanted) ? Number(wanted) : Number(wanted.replace(/^lid /, '') || NaN);
  return [...fabric.devices.values()].filter(device => {
    if (isGuid && guidsOf(device).includes(guid)) return true;
    if (isNumber(wanted) || wanted.startsWith('lid ')) return hasLid(device, lid);
    const label = device.label.toLowerCase();
    return label === wanted || label.startsWith(`${wanted} `) || device.name.toLowerCase() === wanted;
  });
}

/** @type {(fabric: Fabric, text: string) => Link[]} For "leaf19:2", "leaf19 port 2" and a cable's whole name. */
function cablesNamed(fabric, text) {
  const [, node, port] = /^(.+?)(?::| port )(\d+)(?: *(?:↔|<->).*)?$/i.exec(text) || [];
  return node ? named(fabric, node).flatMap(device => device.links.get(Number(port)) || []) : [];
}

/**
 * @param {Fabric} fabric
 * @param {string} text
 * @returns {(Device | Link)[]} Exact matches first, then those that contain it, then the hosts of such virtual ports.
 */
export function search(fabric, text) {
  const wanted = withPlainGuid(text.trim()).toLowerCase();
  const digits = /^[0-9a-f]{2,4}(:[0-9a-f]{2,4})+:?$/.test(wanted) ? wanted.replace(/:/g, '') : wanted;
  /** @type {(guid: string) => boolean} */
  const isPartOf = guid => digits.length > 5 && guid.includes(digits);
  const all = [...fabric.devices.values()];
  const similar = all.filter(device => device.title.toLowerCase().includes(wanted) || guidsOf(device).some(isPartOf));
  /** @type {(port: VirtualPortRow) => boolean} */
  const fits = ([name, guid, lid]) =>
    isPartOf(guid) || (isNumber(wanted) ? lid > 0 && lid === Number(wanted) : name.toLowerCase().includes(wanted));
  const hosts = all.filter(device => device.virtualPorts.some(fits));
  const devices = [named(fabric, wanted), similar, hosts].flatMap(found => found.sort(byName));
  return [...cablesNamed(fabric, wanted), ...new Set(devices)];
}
