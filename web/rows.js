// The lists and rows that panels are made of.
import { COLOURS, byState } from './colouring.js';
import { button, counted, element, keyed, numeral, swatch } from './dom.js';
import { isHost, linkKey, linkName, neighbours } from './fabric.js';
import { isCutOff } from './faults.js';
import { dateText, timeText } from './times.js';

const MOST_ROWS = 80;

/** @type {(...children: Child[]) => HTMLElement} */
export const note = (...children) => element('p', 'quiet', ...children);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
export const part = (title, ...children) => keyed(title, element('div', '', element('h3', '', title), ...children));

/** @type {(pairs: [string, Child][]) => HTMLElement} Those without a value are left out. */
export const facts = pairs =>
  element(
    'dl',
    '',
    ...pairs
      .filter(([, value]) => value)
      .flatMap(([name, value]) => [keyed(name, element('dt', '', name)), keyed(name, element('dd', '', value))]),
  );

/** @type {(key: string, colour: string, title: string, remark: string, action: () => void) => HTMLElement} */
export const row = (key, colour, title, remark, action) =>
  keyed(key, element('li', '', button(action, swatch(colour), title, element('small', '', remark))));

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} rowOf
 * @returns {HTMLElement}
 */
export function list(items, rowOf) {
  const more = items.length > MOST_ROWS && element('li', 'quiet', `and ${numeral(items.length - MOST_ROWS)} more`);
  return element('ol', '', ...items.slice(0, MOST_ROWS).map(rowOf), more);
}

/** @type {(time: number, context: Context) => HTMLElement} Leads to that moment, where there is a history. */
export function timeButton(time, context) {
  const shown = element('time', '', timeText(time));
  if (!context.hasHistory) return Object.assign(shown, { title: dateText(time) });
  const made = button(() => context.visit(time), shown);
  return Object.assign(made, { className: 'moment', title: `Show the fabric at ${dateText(time)}` });
}

/** @type {(since: number | null) => string} */
const sinceText = since => (since === null ? '' : ` since ${timeText(since)}`);

/** @type {(link: Link) => string} */
export const stateOf = link =>
  [link.state + sinceText(link.since), link.flaps && 'flapping', link.isHeld && 'routed around for its faults']
    .filter(Boolean)
    .join(', ');

/** @type {(link: Link) => string} */
export const remarkOn = link =>
  [stateOf(link), link.rate, link.loads.some(Boolean) && `${Math.max(...link.loads)}% load`, link.errorText]
    .filter(Boolean)
    .join(', ');

/** @type {(device: Device) => string} */
export function absenceOf(device) {
  const behind = new Set(neighbours(device).filter(other => isHost(other) && isCutOff(other))).size;
  return [
    (isCutOff(device) ? 'cut off' : 'missing') + sinceText(device.since),
    behind > 0 && `with ${counted(behind, 'host')} behind it`,
    [...device.links.values()].some(link => link.flaps) && 'flapping',
  ]
    .filter(Boolean)
    .join(', ');
}

/** @type {(link: Link) => string} */
export const colourOf = link => byState.colour(link) || COLOURS.cable;

/** @type {(link: Link, context: Context, remark?: string, colour?: string) => HTMLElement} */
export const linkRow = (link, context, remark = remarkOn(link), colour = colourOf(link)) =>
  row(linkKey(link), colour, linkName(link), remark, () => context.open({ link: linkKey(link) }));

/** @type {(links: Link[], context: Context) => HTMLElement} The worst first. */
export const linkList = (links, context) =>
  list(
    [...links].sort((a, b) => byState.weight(b) - byState.weight(a)),
    link => linkRow(link, context),
  );

/** @type {(device: Device, context: Context) => HTMLElement} */
export const deviceRow = (device, context) =>
  row(
    device.guid,
    device.absent ? COLOURS.down : isHost(device) ? COLOURS.host : COLOURS.cable,
    device.title,
    `${device.kind}, ${device.absent ? absenceOf(device) : `LID ${device.lid}`}`,
    () => context.open({ node: device.guid }),
  );

/** @type {(job: JobRun, remark: string, context: Context, colour?: string) => HTMLElement} */
export const jobRow = ({ id, started }, remark, context, colour = COLOURS.focus) =>
  row(`${started} ${id}`, colour, `Job ${id}`, remark, () => context.open({ job: id, started: String(started) }));

/** @type {(job: JobRun) => string} */
export const runText = ({ started, ended }) =>
  ended === null ? `running since ${timeText(started)}` : `${timeText(started)} to ${timeText(ended)}`;

/** @type {(events: FabricEvent[], context: Context) => HTMLElement} The latest is shown first. */
export function eventList(events, context) {
  const rows = events.flatMap(({ run, number, time, level, text }, i) => [
    i > 0 && run !== events[i - 1].run && keyed(`${run}`, element('li', 'restart', 'weftd was restarted')),
    keyed(`${run} ${number}`, element('li', '', timeButton(time, context), element('span', level, text))),
  ]);
  return element('ol', 'events', ...rows.reverse());
}

/**
 * @template Answer
 * @param {Answer | Error | undefined} answer
 * @param {(answer: Answer) => Child[]} show
 * @returns {Child[]}
 */
export const awaited = (answer, show) =>
  answer === undefined ? [note('Loading…')] : answer instanceof Error ? [note(answer.message)] : show(answer);
