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
};

/** From the worst down. */
const STATES = new Map([
  ['down', '#ff5468'],
  ['inactive', '#ff9ecb'],
  ['drained', '#b48cff'],
  ['slow', '#ffd84d'],
]);
const STATE_WEIGHTS = { down: 5, inactive: 4, drained: 3, slow: 1, active: 0 };

const ramp = interpolateRgbBasis(['#24476b', '#2b7fb8', '#2fc6b0', '#c9e265', '#ffb020', '#ff5468']);
const HEATS = Array.from({ length: 101 }, (_, percent) => ramp(percent / 100));

/** @type {(share: number) => string} */
export const heat = share => HEATS[Math.round(100 * Math.min(share, 1))];

/** @type {Colouring} */
export const byState = {
  weight: link => Math.max(STATE_WEIGHTS[link.state], link.cableErrors > 0 ? 3 - 1 / (1 + link.cableErrors) : 0),
  colour: link => (link.cableErrors > 0 && byState.weight(link) < 3 ? COLOURS.errors : STATES.get(link.state) || null),
  isScale: false,
  legend: [
    [COLOURS.cable, 'active'],
    [COLOURS.errors, 'errors'],
    ...[...STATES].reverse().map(([state, colour]) => /** @type {[string, string]} */ ([colour, state])),
  ],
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
  colour: link => (link.cableErrors > 0 ? errorColour(link.cableErrors) : link.errorText ? COLOURS.text : null),
  isScale: false,
  legend: [
    [COLOURS.cable, 'none'],
    [COLOURS.text, 'discards and the like'],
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
