import { lookUp, sum } from './collections.js';

const CURVE_STEPS = 24;
const RASTER = 16;

/**
 * @param {Point} from
 * @param {Point} pullFrom
 * @param {Point} pullTo
 * @param {Point} to
 * @returns {Point[]} A cubic Bézier curve as a line, which serves for both drawing and pointing.
 */
export function curve(from, pullFrom, pullTo, to) {
  return Array.from({ length: CURVE_STEPS + 1 }, (_, step) => {
    // The steps are shorter near the ends, where these curves bend most.
    const t = (1 - Math.cos((Math.PI * step) / CURVE_STEPS)) / 2;
    const u = 1 - t;
    /** @type {(i: number) => number} */
    const along = i => u ** 3 * from[i] + 3 * u * u * t * pullFrom[i] + 3 * u * t * t * pullTo[i] + t ** 3 * to[i];
    return [along(0), along(1)];
  });
}

/** @type {(from: Point, to: Point, bulge: number) => Point[]} Bends aside by a share of its length. */
export function arc(from, to, bulge) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  /** @type {(share: number) => Point} */
  const pull = share => [from[0] + dx * share + dy * bulge, from[1] + dy * share - dx * bulge];
  return curve(from, pull(0.25), pull(0.75), to);
}

/** @type {(point: Point, line: Point[]) => number} */
export function distanceToLine([x, y], line) {
  let least = Infinity;
  for (let i = 1; i < line.length; ++i) {
    const [ax, ay] = line[i - 1];
    const [dx, dy] = [line[i][0] - ax, line[i][1] - ay];
    const share = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy || 1)));
    least = Math.min(least, Math.hypot(x - ax - share * dx, y - ay - share * dy));
  }
  return least;
}

/** @type {(tile: Tile) => Point} */
export const centre = tile => [tile.x, tile.y];

/**
 * @param {Point[][][]} figures Each is one or more lines.
 * @returns {number[]} For each, how many of them run through the squares of a coarse raster that it does, on average.
 */
export function crowding(figures) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  const squares = figures.map(lines => {
    /** @type {Set<number>} */
    const crossed = new Set();
    for (const line of lines) {
      for (let i = 1; i < line.length; ++i) {
        const [[x, y], [dx, dy]] = [line[i], [line[i - 1][0] - line[i][0], line[i - 1][1] - line[i][1]]];
        for (let share = 0, step = RASTER / Math.hypot(dx, dy); share < 1; share += step)
          crossed.add(Math.round((x + share * dx) / RASTER) * 4096 + Math.round((y + share * dy) / RASTER));
      }
    }
    for (const square of crossed) counts.set(square, (counts.get(square) || 0) + 1);
    return [...crossed];
  });
  return squares.map(crossed => sum(crossed.map(square => lookUp(counts, square))) / crossed.length);
}
