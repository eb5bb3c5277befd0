// What is wrong with a fabric, with each fault counted once.
import { byState } from './colouring.js';
import { byName, isOfDeadSwitch } from './fabric.js';

/** @type {(device: Device) => boolean} It may be well: it is only behind a dead switch. */
export const isCutOff = device =>
  device.kind !== 'switch' && device.links.size > 0 && [...device.links.values()].every(isOfDeadSwitch);

/** @type {(fabric: import('./fabric.js').Fabric) => Faults} */
export function faultsOf(fabric) {
  const devices = [...fabric.devices.values()]
    .filter(device => device.absent && !isCutOff(device))
    .sort((a, b) => Number(b.kind === 'switch') - Number(a.kind === 'switch') || byName(a, b));
  const links = [...fabric.links].filter(link => byState.colour(link) && !link.a.absent && !link.b.absent);
  return {
    devices,
    links,
    missing: devices.length + links.filter(link => link.state === 'down').length,
    flapping: [...fabric.links].filter(link => link.flaps && !isOfDeadSwitch(link)).length,
  };
}
