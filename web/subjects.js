// What an operator can ask about. Each subject has a text for the side panel and a focus for the map, and is worked
// out again whenever the fabric changes.
import { greatest } from './collections.js';
import { COLOURS, byState, heat } from './colouring.js';
import { button, counted, element, numeral, swatch } from './dom.js';
import { isHost, linkName, neighbours, otherEnd } from './fabric.js';

const MOST_ROWS = 80;

/**
 * @typedef {{ title: string, body: HTMLElement[], focus: Focus | null }} Subject
 * @typedef {(target: Device | Link[]) => void} Open
 * @typedef {import('./fabric.js').Fabric} Fabric
 */

/** @type {(pairs: [string, string][]) => HTMLElement} */
const facts = pairs =>
  element(
    'dl',
    '',
    ...pairs
      .filter(([, value]) => value)
      .flatMap(([name, value]) => [element('dt', '', name), element('dd', '', value)]),
  );

/** @type {(colour: string, title: string, note: string, action: () => void) => HTMLElement} */
const row = (colour, title, note, action) =>
  element('li', '', button(action, swatch(colour), title, element('small', '', note)));

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} rowOf
 * @returns {HTMLElement}
 */
function list(items, rowOf) {
  const more =
    items.length > MOST_ROWS ? [element('li', 'quiet', `and ${numeral(items.length - MOST_ROWS)} more`)] : [];
  return element('ol', '', ...items.slice(0, MOST_ROWS).map(rowOf), ...more);
}

/** @type {(link: Link) => string} */
const noteOn = link =>
  [`${link.state}, ${link.rate}`, link.loads.some(Boolean) && `${Math.max(...link.loads)}% load`, link.errorText]
    .filter(Boolean)
    .join(', ');

/** @type {(link: Link) => string} */
const colourOf = link => byState.colour(link) || COLOURS.cable;

/** @type {(links: Link[], open: Open) => HTMLElement} The worst first. */
export const linkList = (links, open) =>
  list(
    [...links].sort((a, b) => byState.weight(b) - byState.weight(a)),
    link => row(colourOf(link), linkName(link), noteOn(link), () => open([link])),
  );

/** @type {(devices: Device[], open: Open) => HTMLElement} */
const deviceList = (devices, open) =>
  list(devices, device =>
    row(isHost(device) ? COLOURS.host : COLOURS.cable, device.name, `${device.kind}, LID ${device.lid}`, () =>
      open(device),
    ),
  );

/** @type {(devices: Device[], links: Link[]) => Focus} */
const focusOn = (devices, links) => ({ devices: new Set(devices), links: new Map(links.map(link => [link, null])) });

/** @type {(device: Device, open: Open) => Subject} */
export function aboutDevice(device, open) {
  const ports = [...device.links].sort(([p, a], [q, b]) => byState.weight(b) - byState.weight(a) || p - q);
  const hosts = device.kind === 'switch' ? neighbours(device).filter(isHost).length : 0;
  return {
    title: device.name,
    body: [
      facts([
        ['Kind', device.kind + (device.absent ? ', out of reach' : '')],
        ['GUID', device.guid],
        ['LID', device.lid ? String(device.lid) : ''],
        ['Hosts', hosts ? String(hosts) : ''],
      ]),
      list(ports, ([port, link]) =>
        row(colourOf(link), `port ${port}: ${otherEnd(link, device).label}`, noteOn(link), () => open([link])),
      ),
    ],
    focus: focusOn([device], [...device.links.values()]),
  };
}

/** @type {(links: Link[], open: Open) => Subject} */
export function aboutLinks(links, open) {
  const focus = focusOn(
    links.flatMap(link => [link.a, link.b]),
    links,
  );
  if (links.length > 1) return { title: counted(links.length, 'cable'), body: [linkList(links, open)], focus };
  const [link] = links;
  const load = link.loads.some(Boolean) ? `${link.loads[0]}% from ${link.a.label}, ${link.loads[1]}% back` : '';
  return {
    title: linkName(link),
    body: [
      facts([
        ['State', link.state],
        ['Rate', link.rate],
        ['Load', load],
        ['Errors', link.errorText],
        ['Routes', link.routes ? `${counted(link.routes, 'host pair')} in the busier direction` : ''],
      ]),
      deviceList([link.a, link.b], open),
    ],
    focus,
  };
}

/** @type {(found: Device[], open: Open) => Subject} */
export const aboutMatches = (found, open) => ({
  title: counted(found.length, 'match', 'matches'),
  body: [deviceList(found, open)],
  focus: focusOn(found, []),
});

/** @type {(path: PathReport, fabric: Fabric, open: Open) => Subject} */
export function aboutRoute(path, fabric, open) {
  const ends = [path.source, path.destination].flatMap(end => fabric.byPortGuid.get(end.guid) || []);
  const hops = path.hops.flatMap(hop => {
    const device = fabric.devices.get(hop.guid);
    return device
      ? [{ ...hop, device, links: [hop.in_port, hop.out_port].flatMap(port => device.links.get(port) || []) }]
      : [];
  });
  return {
    title: `${path.source.name} → ${path.destination.name}`,
    body: [
      element(
        'p',
        'quiet',
        counted(hops.length, 'switch', 'switches') + (path.sl === undefined ? '' : `, SL ${path.sl}`),
      ),
      list(hops, ({ device, in_port, out_port, vl }) =>
        row(
          COLOURS.focus,
          device.label,
          `in at port ${in_port}, out at port ${out_port}${typeof vl === 'number' ? ` on VL ${vl}` : ''}`,
          () => open(device),
        ),
      ),
    ],
    focus: focusOn(
      [...ends, ...hops.map(hop => hop.device)],
      hops.flatMap(hop => hop.links),
    ),
  };
}

/** @type {(job: JobReport, fabric: Fabric, open: Open) => Subject} */
export function aboutJob(job, fabric, open) {
  /** @type {Map<Link, number>} In the busier direction, which comes first. */
  const flows = new Map();
  for (const { from, flows: count } of job.links) {
    const device = fabric.devices.get(from.guid);
    const link = device && device.links.get(from.port);
    if (link && !flows.has(link)) flows.set(link, count);
  }
  const most = greatest([...flows.values()]);
  /** @type {(count: number) => number} */
  const shareOf = count => 0.3 + (0.5 * count) / most;
  return {
    title: `A job on ${counted(job.hosts.length, 'port')}`,
    body: [
      element('p', 'quiet', `Its all-to-all traffic uses ${counted(flows.size, 'cable')} between switches.`),
      list([...flows], ([link, count]) =>
        row(heat(shareOf(count)), linkName(link), counted(count, 'flow'), () => open([link])),
      ),
    ],
    focus: {
      devices: new Set(job.hosts.flatMap(host => fabric.byPortGuid.get(host.guid) || [])),
      links: new Map([...flows].map(([link, count]) => [link, shareOf(count)])),
    },
  };
}
