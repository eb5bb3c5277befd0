// The counters of a cable's two ends over time.
import { axisBottom, axisLeft } from 'd3-axis';
import { format } from 'd3-format';
import { scaleLinear, scaleTime } from 'd3-scale';
import { select } from 'd3-selection';
import { greatest, sum } from './collections.js';
import { COLOURS } from './colouring.js';
import { drawing, element, numeral, swatch } from './dom.js';
import { note } from './rows.js';
import { tickText, timeText } from './times.js';

const [WIDTH, HEIGHT] = [310, 62];
const MARGIN = { left: 38, right: 10, top: 16, axis: 18 };
const END_COLOURS = ['#5cc8ff', '#f2e9d8'];

/** @type {{ title: string, of: (step: CounterStep) => number }[]} */
const PLOTS = [
  { title: 'Sent, bytes/s', of: step => step.sent_bytes_per_second },
  { title: 'Received, bytes/s', of: step => step.received_bytes_per_second },
  { title: 'XmitWait/s', of: step => step.wait_per_second },
  { title: 'Errors', of: step => step.errors },
];

/** @type {(number: number) => string} Such as 1.25G. */
export const rounded = number => (number < 1 ? format('.2~f') : format('.3~s'))(number);

/** @type {(bytes: number) => string} */
export const bytesText = bytes => `${rounded(bytes).replace(/[a-z]?$/i, ' $&')}B`;

/** @type {(axis: unknown, x: number, y: number) => SVGElement} */
export function axisAt(axis, x, y) {
  const group = drawing('g', { class: 'axis', transform: `translate(${x} ${y})` });
  select(group).call(axis);
  return group;
}

/** @type {(period: Period, left: number, right: number) => import('d3-scale').Scale<Date>} */
export const timeScale = ({ since, until }, left, right) =>
  scaleTime()
    .domain([new Date(since * 1000), new Date(until * 1000)])
    .range([left, right])
    .clamp(true);

/** @type {(history: LinkHistory, plot: typeof PLOTS[0]) => SVGElement} */
function chart(history, { title, of }) {
  const scale = timeScale(history, MARGIN.left, WIDTH - MARGIN.right);
  /** @type {(time: number) => number} */
  const x = time => scale(new Date(time * 1000));
  const most = greatest(history.ends.flatMap(end => end.steps.map(of)));
  const y = scaleLinear()
    .domain([0, Math.max(most, 1)])
    .range([HEIGHT - 4, MARGIN.top]);
  /** @type {(steps: CounterStep[]) => string} It has a gap where the port was not read. */
  const line = steps =>
    steps
      .map((step, i) => {
        const isJoined = i > 0 && x(step.since) - x(steps[i - 1].until) < 1;
        return `${isJoined ? 'L' : 'M'}${x(step.since)},${y(of(step))}H${x(step.until)}`;
      })
      .join('');
  const outages = history.down.map(({ since, until }) => {
    const [from, to] = [x(since || history.since), x(until || history.until)];
    return drawing('rect', { class: 'outage', x: from, y: MARGIN.top, width: Math.max(to - from, 1), height: 42 });
  });
  const isLast = title === PLOTS[PLOTS.length - 1].title;
  const levels = axisLeft(y).tickValues(most > 0 ? [0, most] : [0]);
  return drawing(
    'svg',
    { class: 'plot', viewBox: `0 0 ${WIDTH} ${HEIGHT + (isLast ? MARGIN.axis : 0)}`, role: 'img', 'aria-label': title },
    ...outages,
    drawing('text', { x: MARGIN.left, y: 11 }, title),
    axisAt(levels.tickFormat(rounded).tickSize(3), MARGIN.left, 0),
    isLast && axisAt(axisBottom(scale).ticks(3).tickFormat(tickText).tickSize(3), 0, HEIGHT - 3),
    ...history.ends.map((end, i) =>
      drawing('path', { class: 'series', d: line(end.steps), stroke: END_COLOURS[i], 'stroke-width': 2.6 - 1.5 * i }),
    ),
  );
}

/** @type {(steps: CounterStep[]) => string} */
function totalsOf(steps) {
  if (steps.length === 0) return 'not read';
  /** @type {(of: (step: CounterStep) => number) => number} */
  const total = of => sum(steps.map(step => of(step) * (step.until - step.since)));
  const keys = [...new Set(steps.flatMap(step => Object.keys(step.counts)))];
  const errors = keys.map(key => `${numeral(sum(steps.map(step => step.counts[key] || 0)))} ${key}`);
  const [sent, received, wait] = PLOTS.map(plot => total(plot.of));
  const traffic = `sent ${bytesText(sent)}, received ${bytesText(received)}, XmitWait ${rounded(wait)}`;
  return `${traffic}, ${errors.join(', ').replace(/_/g, ' ') || 'no errors'}`;
}

/** @type {(history: LinkHistory, fabric: import('./fabric.js').Fabric) => Child[]} */
export function counterPlots(history, fabric) {
  const period = `from ${timeText(history.since)} to ${timeText(history.until)}`;
  if (history.ends.every(end => end.steps.length === 0))
    return [note(`No counters were read ${period}. Only a master with perfmgr reads them.`)];
  const ends = history.ends.map(({ name, guid, port, steps }, i) => {
    const { label } = fabric.devices.get(guid) || { label: name };
    return element('li', 'end', swatch(END_COLOURS[i]), `${label}:${port}`, element('small', '', totalsOf(steps)));
  });
  const outage = history.down.length > 0 && element('li', 'end', swatch(`${COLOURS.down}60`), 'down');
  return [...PLOTS.map(plot => chart(history, plot)), element('ol', '', ...ends, outage), note(`Totals ${period}.`)];
}
