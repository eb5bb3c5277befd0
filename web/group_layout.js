// A dragonfly's groups around a ring. Cables within a group bend outwards, and those between groups cross the middle.
import { groupBy, lookUp } from './collections.js';
import { isHost, neighbours, titleOf } from './fabric.js';
import { arc, centre, curve } from './geometry.js';

const MARGIN = 64;

/** @type {(places: Map<Device, number[]>, size: Size) => Layout} */
export function groupLayout(places, size) {
  const groups = [...groupBy(places.keys(), device => lookUp(places, device)[0]).values()];
  const [middleX, middleY] = [size.width / 2, size.height / 2];
  const radiusY = Math.min(middleX, middleY) - MARGIN;
  const radiusX = Math.min(middleX - MARGIN, radiusY * 1.35);
  /** @type {(turns: number, share: number) => Point} */
  const pointAt = (turns, share) => [
    middleX + share * radiusX * Math.sin(2 * Math.PI * turns),
    middleY - share * radiusY * Math.cos(2 * Math.PI * turns),
  ];
  /** @type {Map<Device, Tile>} */
  const tiles = new Map();
  /** @type {Set<Device>} The spines of a Dragonfly+, on a ring of their own. */
  const spines = new Set([...places.keys()].filter(device => !neighbours(device).some(isHost)));
  const sector = (2 * Math.PI * radiusY) / groups.length;
  const captions = groups.map((members, group) => {
    for (const [isSpine, ring] of groupBy(members, device => spines.has(device))) {
      const room = (sector * 0.8) / ring.length;
      ring.forEach((device, i) => {
        const [x, y] = pointAt((group + 0.1 + (0.8 * (i + 0.5)) / ring.length) / groups.length, isSpine ? 0.8 : 1);
        tiles.set(device, {
          x,
          y,
          size: Math.min(room * (isSpine ? 0.6 : 0.75), 36),
          side: y < middleY ? 'above' : 'below',
          room,
        });
      });
    }
    const [x, y] = pointAt((group + 0.5) / groups.length, 1 + 46 / radiusY);
    return { x, y, text: titleOf(members), room: sector * 1.5 };
  });

  /** @type {Layout['course']} */
  function course(a, b) {
    const [from, to] = [a, b].map(device => centre(lookUp(tiles, device)));
    /** @type {(point: Point) => Point} */
    const inwards = ([x, y]) => [(x + middleX) / 2, (y + middleY) / 2];
    if (lookUp(places, a)[0] !== lookUp(places, b)[0]) return [curve(from, inwards(from), inwards(to), to)];
    if (spines.has(a) !== spines.has(b)) return [[from, to]];
    const isClockwise = (from[0] - middleX) * (to[1] - middleY) > (from[1] - middleY) * (to[0] - middleX);
    return [arc(from, to, isClockwise ? 0.4 : -0.4)];
  }
  return { title: `${groups.length} groups`, tiles, frames: [], captions, course };
}
