// Meshes and tori. In up to three dimensions x runs across, y down and z along a short diagonal, so that no two
// cables share a line. More dimensions are grids within grids.
import { greatest, lookUp, sum } from './collections.js';
import { neighbours } from './fabric.js';
import { arc } from './geometry.js';

const AXES = 'xyzwabcdefghijk';
const MARGIN = 56;

/** @type {(radices: number[], size: Size) => { steps: Point[], tile: number }} How far one step in each axis goes. */
function obliqueSteps([across, down = 1, deep = 1], size) {
  const [width, height] = [size.width / across, size.height / down];
  /** @type {Point} */
  const diagonal = [width / (deep + 1.5), height / (deep + 1.5)];
  const tile = deep > 1 ? Math.max(...diagonal) * 0.72 : Math.min(width, height) * 0.42;
  return { steps: [[width, 0], [0, height], diagonal], tile: Math.min(tile, 64) };
}

/** @type {(radices: number[], size: Size) => { steps: Point[], tile: number }} */
function nestedSteps(radices, size) {
  const spans = [1, 1];
  const strides = radices.map((radix, axis) => {
    const stride = spans[axis % 2];
    spans[axis % 2] = stride * radix + 0.4 * Math.sqrt(stride) + 0.6;
    return stride;
  });
  const units = [size.width / spans[0], size.height / spans[1]];
  return {
    steps: strides.map((stride, axis) => (axis % 2 ? [0, stride * units[1]] : [stride * units[0], 0])),
    tile: Math.min(...units, 100) * 0.55,
  };
}

/** @type {(places: Map<Device, number[]>, size: Size) => Layout} */
export function gridLayout(places, size) {
  const all = [...places.values()];
  const radices = all[0].map((_, axis) => greatest(all.map(place => place[axis])) + 1);
  const isOblique = radices.length <= 3;
  const inner = { width: size.width - 2 * MARGIN, height: size.height - 1.4 * MARGIN };
  const { steps, tile } = (isOblique ? obliqueSteps : nestedSteps)(radices, inner);
  /** @type {(place: number[], i: number) => number} */
  const offset = (place, i) => sum(place.map((value, axis) => (value - (radices[axis] - 1) / 2) * steps[axis][i]));
  /** @type {(place: number[]) => Point} */
  const pointOf = place => [size.width / 2 + 12 + offset(place, 0), size.height / 2 + 14 + offset(place, 1)];
  const isFlat = isOblique && (radices[2] || 1) === 1;
  /** @type {Map<Device, Tile>} */
  const tiles = new Map(
    [...places].map(([device, place]) => {
      const [x, y] = pointOf(place);
      return [device, { x, y, size: tile, side: 'above', room: isFlat ? steps[0][0] : tile * 1.8 }];
    }),
  );

  /** @type {Layout['course']} */
  function course(a, b) {
    const [p, q] = [lookUp(places, a), lookUp(places, b)];
    const axis = p.findIndex((value, i) => value !== q[i]);
    const [low, high] = (p[axis] < q[axis] ? [p, q] : [q, p]).map(pointOf);
    if (axis < 0 || p.some((value, i) => i > axis && value !== q[i])) return [arc(low, high, 0.1)];
    const distance = Math.abs(p[axis] - q[axis]);
    if (distance === 1 && (isOblique || axis < 2)) return [[low, high]];
    if (!isOblique || distance < radices[axis] - 1) return [arc(low, high, 0.1)];
    // The cable that closes a ring leaves at one edge, and comes back at the other.
    const [dx, dy] = steps[axis].map(length => (length * (tile / 2 + 12)) / Math.max(...steps[axis]));
    return [
      [low, [low[0] - dx, low[1] - dy]],
      [high, [high[0] + dx, high[1] + dy]],
    ];
  }

  /** @type {Caption[]} */
  const captions = (isOblique ? radices.slice(0, 2) : []).flatMap((radix, axis) =>
    Array.from({ length: radix }, (_, value) => {
      const [x, y] = pointOf(radices.map((_, i) => (i === axis ? value : 0)));
      const away = tile / 2 + 30;
      return {
        x: x - (axis ? away + 4 : 0),
        y: y - (axis ? 0 : away - 4),
        text: `${AXES[axis]} ${value}`,
        room: steps[axis][axis] * (1 + 2 * axis),
      };
    }),
  );
  const directions = ['x across', 'y down', 'z along the diagonals'].slice(0, radices.length).join(', ');
  /** @type {(a: Device, b: Device) => boolean} */
  const closesRing = (a, b) => places.has(b) && lookUp(places, a).some((value, i) => value > lookUp(places, b)[i] + 1);
  const kind = [...places.keys()].some(a => neighbours(a).some(b => closesRing(a, b))) ? 'torus' : 'mesh';
  return {
    title: `${radices.join('×')} ${kind}${isOblique ? `: ${directions}` : ''}`,
    tiles,
    frames: [],
    captions,
    course,
  };
}
