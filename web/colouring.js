import { interpolateRgbBasis } from 'd3-interpolate';
import { greatest } from './collections.js';
import { counted } from './dom.js';

export const COLOURS = {
  ground: '#0b1118',
  frame: '#152130',
  cable: '#4f93c4',
  tile: '#2f6a94',
  leaf: '#1f7d6c',
  host: '#3ddc97',
  rack: '#14393a',
  text: '#dbe5f0',
  quiet: '#8b9db2',
  focus: '#ffffff',
  errors: '#ff8a3d',
  down: '#ff5468',
};

/** What can be wrong with a link, from the least to the worst. */
const AILMENTS = /** @type {{ name: string, colour: string, of: (link: Link) => boolean }[]} */ ([
  { name: 'slow', colour: '#ffd84d', of: link => link.state === 'slow' },
  { name: 'errors', colour: COLOURS.errors, of: link => link.cableErrors > 0 },
  { name: 'flapping or held', colour: '#ff3df0', of: link => link.flaps || link.isHeld },
  { name: 'drained', colour: '#b48cff', of: link => link.state === 'drained' },
  { name: 'inactive', colour: '#ff9ecb', of: link => link.state === 'inactive' },
  { name: 'down', colour: COLOURS.down, of: link => link.state === 'down' },
]);

/** @type {(link: Link) => number} The place of its worst ailment from 1, or 0. */
function severityOf(link) {
  let severity = AILMENTS.length;
  while (severity > 0 && !AILMENTS[severity - 1].of(link)) --severity;
  return severity;
}

const ramp = interpolateRgbBasis(['#24476b', '#2b7fb8', '#2fc6b0', '#c9e265', '#ffb020', '#ff5468']);
const HEATS = Array.from({ length: 101 }, (_, percent) => ramp(percent / 100));

/** @type {(share: number) => string} */
export const heat = share => HEATS[Math.round(100 * Math.min(share, 1))];

/** @type {Colouring} */
export const byState = {
  weight: link => severityOf(link) + 1 - 1 / (1 + link.cableErrors),
  colour: link => (severityOf(link) > 0 ? AILMENTS[severityOf(link) - 1].colour : null),
  isScale: false,
  legend: [[COLOURS.cable, 'active'], ...AILMENTS.map(({ colour, name }) => [colour, name])],
};

/** @type {(link: Link) => number} */
const loadOf = link => Math.max(...link.loads);

/** @type {Colouring} */
const byLoad = {
  weight: loadOf,
  colour: link => heat(loadOf(link) / 100),
  isScale: true,
  legend: [0, 25, 50, 75, 100].map(percent => [heat(percent / 100), `${percent}%`]),
};

/** @type {(errors: number) => string} */
const errorColour = errors => heat(0.62 + Math.log10(errors) / 8);

/** @type {Colouring} */
const byErrors = {
  weight: link => link.cableErrors + (link.errorText ? 0.5 : 0),
  colour: link => (link.cableErrors > 0 ? errorColour(link.cableErrors) : link.errorText ? COLOURS.quiet : null),
  isScale: false,
  legend: [
    [COLOURS.cable, 'none'],
    [COLOURS.quiet, 'discards and the like'],
    [errorColour(1), '1 cable error'],
    [errorColour(30), '30'],
    [errorColour(1000), '1,000 or more'],
  ],
};

/** @type {(links: Link[]) => Colouring} */
function byRoutes(links) {
  const most = greatest(links.map(link => link.routes));
  // The busiest link of a well balanced fabric is nothing to be alarmed about, so the scale stops short of red.
  /** @type {(routes: number) => string} */
  const colourOf = routes => heat(0.8 * (routes / (most || 1)) ** 2);
  return {
    weight: link => link.routes,
    colour: link => colourOf(link.routes),
    isScale: true,
    legend: [0, 0.5, 0.75, 1].map(share => [colourOf(most * share), counted(Math.round(most * share), 'host pair')]),
  };
}

/** @type {(mode: string, links: Set<Link>) => Colouring} */
export function colouringFor(mode, links) {
  if (mode === 'routes') return byRoutes([...links]);
  return mode === 'load' ? byLoad : mode === 'errors' ? byErrors : byState;
}

/** @type {(links: Link[], colouring: Colouring) => Link} The one that speaks for them. There must be one. */
export const worstOf = (links, { weight }) => links.reduce((a, b) => (weight(b) > weight(a) ? b : a));
