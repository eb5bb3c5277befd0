// For a fabric of no known shape: cables pull, and switches push each other away.
import { forceLink, forceManyBody, forceSimulation } from 'd3-force';
import { greatest, lookUp } from './collections.js';
import { neighbours } from './fabric.js';
import { centre } from './geometry.js';

const MARGIN = 70;

/** @type {(devices: Device[], size: Size) => Layout} */
export function forceLayout(devices, size) {
  const numbers = new Map(devices.map((device, i) => [device, i]));
  const springs = devices.flatMap((device, source) =>
    [...new Set(neighbours(device))]
      .map(other => ({ source, target: lookUp(numbers, other) }))
      .filter(({ target }) => target > source)
      .sort((a, b) => a.target - b.target),
  );
  // D3 gives a body without a position its own, the same every time.
  const bodies = devices.map(() => ({ x: NaN, y: NaN }));
  const steps = devices.length > 1000 ? 60 : 300;
  forceSimulation(bodies)
    .stop()
    .alphaDecay(1 - 0.001 ** (1 / steps))
    .force('cables', forceLink(springs))
    .force('distance', forceManyBody().strength(-120))
    .tick(steps);

  /** @type {(values: number[], length: number) => number[]} */
  const spread = (values, length) => {
    const least = values.reduce((a, b) => Math.min(a, b), Infinity);
    const range = greatest(values.map(value => value - least));
    return values.map(value => MARGIN + (length - 2 * MARGIN) * (range > 0 ? (value - least) / range : 0.5));
  };
  const [xs, ys] = [
    spread(
      bodies.map(body => body.x),
      size.width,
    ),
    spread(
      bodies.map(body => body.y),
      size.height,
    ),
  ];
  const room = Math.sqrt((size.width * size.height) / devices.length) * 0.6;
  /** @type {Map<Device, Tile>} */
  const tiles = new Map(
    devices.map((device, i) => [device, { x: xs[i], y: ys[i], size: Math.min(room * 0.35, 48), side: 'below', room }]),
  );
  return {
    title: 'No regular shape',
    tiles,
    frames: [],
    captions: [],
    course: (a, b) => [[centre(lookUp(tiles, a)), centre(lookUp(tiles, b))]],
  };
}
