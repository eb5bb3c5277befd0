// The way from one host to another.
import { COLOURS } from './colouring.js';
import { counted } from './dom.js';
import { focusOn } from './focus.js';
import { list, note, row } from './rows.js';

/** @type {(path: PathReport, context: Context) => Subject} */
export function aboutRoute(path, { fabric, open }) {
  /** @type {(end: Named & { virtual_port?: Named }) => string} */
  const nameOf = end => {
    const { label } = fabric.byPortGuid.get(end.guid) || { label: end.name };
    return end.virtual_port ? `${end.virtual_port.name} on ${label}` : label;
  };
  const ends = [path.source, path.destination].flatMap(end => fabric.byPortGuid.get(end.guid) || []);
  const hops = path.hops.flatMap(hop => {
    const device = fabric.devices.get(hop.guid);
    return device
      ? [{ ...hop, device, links: [hop.in_port, hop.out_port].flatMap(port => device.links.get(port) || []) }]
      : [];
  });
  const spread = (path.spread ? path.spread.links : []).flatMap(({ from }) => fabric.linkAt(from) || []);
  const others = counted(spread.length, 'cable');
  return {
    title: `${nameOf(path.source)} → ${nameOf(path.destination)}`,
    body: [
      note(counted(hops.length, 'switch', 'switches') + (path.sl === undefined ? '' : `, SL ${path.sl}`)),
      spread.length > 0 && note(`Ordered packets take this route. Others may use any of ${others} between switches.`),
      list(hops, ({ device, in_port, out_port, vl, choices }) =>
        row(
          device.guid,
          COLOURS.focus,
          device.label,
          `in at port ${in_port}, out at port ${out_port}${typeof vl === 'number' ? ` on VL ${vl}` : ''}` +
            (choices ? `; may choose among ports ${choices.join(', ')}` : ''),
          () => open({ node: device.guid }),
        ),
      ),
    ],
    focus: focusOn(
      [...ends, ...hops.map(hop => hop.device), ...spread.flatMap(link => [link.a, link.b])],
      [...hops.flatMap(hop => hop.links), ...spread],
    ),
  };
}
