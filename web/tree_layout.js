// Levels from the leaves up, each divided into blocks: pods below, and planes at the top. A large tree has its blocks
// packed in several rows, and one band for all cables between two blocks.
import { greatest, groupBy, lookUp, sum } from './collections.js';
import { byName, neighbours, titleOf } from './fabric.js';
import { arc, centre, curve } from './geometry.js';

/** Roughly, in pixels. */
const LETTER_WIDTH = 6.6;
const MOST_SINGLE_STRANDS = 1500;
const LEAST_PITCH = 8;
const TILE_SHARE = 0.8;
/** Between blocks, in tiles. */
const GAP = 0.7;

/** @typedef {{ id: number, level: number, members: Device[], frame: Frame }} Block */

/**
 * @param {Map<Device, number>} levels
 * @param {number} lowest
 * @param {number} highest
 * @returns {Map<Device, Device>} For each switch of those levels, the first one that they connect it to.
 */
function components(levels, lowest, highest) {
  /** @type {Map<Device, Device>} */
  const firsts = new Map();
  /** @type {(device: Device) => boolean} */
  const isNew = device => !firsts.has(device) && lookUp(levels, device) >= lowest && lookUp(levels, device) <= highest;
  for (const first of levels.keys()) {
    for (const open = [first]; open.length > 0;) {
      const device = /** @type {Device} */ (open.pop());
      if (!isNew(device)) continue;
      firsts.set(device, first);
      open.push(...neighbours(device).filter(isNew));
    }
  }
  return firsts;
}

/** @type {(levels: Map<Device, number>) => Block[][]} By level. */
function findBlocks(levels) {
  const top = greatest([...levels.values()]);
  const byLevel = groupBy(levels.keys(), device => levels.get(device));
  let id = 0;
  return Array.from({ length: top + 1 }, (_, level) => {
    const firsts = level === top ? components(levels, top - 1, top) : components(levels, 0, Math.max(level, 1));
    return [...groupBy(byLevel.get(level) || [], device => firsts.get(device)).values()].map(members => ({
      id: id++,
      level,
      members: members.sort(byName),
      frame: { x: 0, y: 0, width: 0, height: 0 },
    }));
  });
}

/** @type {(blocks: Block[], rows: number) => number} In tiles. */
const widthOf = (blocks, rows) => sum(blocks.map(block => Math.ceil(block.members.length / rows) + GAP));

/** @type {(blocks: Block[], space: Size) => { rows: number, pitch: number }} What gives the largest tiles. */
function pack(blocks, space) {
  let best = { rows: 1, pitch: 0 };
  for (let rows = 1; rows <= 64; ++rows) {
    const pitch = Math.min(space.width / widthOf(blocks, rows), space.height / rows, 30);
    if (pitch > best.pitch) best = { rows, pitch };
  }
  return best;
}

/** @type {(lower: Point, upper: Point) => Point[]} */
function rise(lower, upper) {
  const middle = (lower[1] + upper[1]) / 2;
  return curve(lower, [lower[0], middle], [upper[0], middle], upper);
}

class TreeLayout {
  /**
   * @param {Map<Device, number>} levels
   * @param {Size} size
   */
  constructor(levels, size) {
    const blocks = findBlocks(levels);
    this.title = `${blocks.length}-level tree`;
    /** @type {Map<Device, Tile>} */
    this.tiles = new Map();
    /** @type {Frame[]} */
    this.frames = [];
    /** @type {Caption[]} */
    this.captions = [];
    this.blockOf = new Map(blocks.flat().flatMap(block => block.members.map(device => [device, block])));
    this.top = blocks.length - 1;
    this.planes = blocks[this.top].length;
    this.side = Math.min(44, size.width * 0.055);
    this.width = size.width - 2 * this.side;
    const pairs =
      sum([...levels.keys()].map(device => new Set(neighbours(device).filter(n => levels.has(n))).size)) / 2;
    this.isPacked =
      (this.top > 1 && pairs > MOST_SINGLE_STRANDS) || blocks.some(row => this.width / widthOf(row, 1) < LEAST_PITCH);
    // Above and below, there is room for tilted names.
    const longest = greatest([...levels.keys()].map(device => device.short.length)) + (this.isPacked ? 4 : 0);
    const margin = Math.min(28 + 5.7 * longest, 90);
    const height = size.height - 2 * margin;
    const mostPitch = this.top > 0 ? Math.min(56, (height * 0.45) / blocks.length) : Math.min(200, height);
    const packings = blocks.map(row =>
      this.isPacked
        ? pack(row, { width: this.width, height: (height * 0.52) / blocks.length })
        : { rows: 1, pitch: Math.min(this.width / widthOf(row, 1), mostPitch) },
    );
    const spare = height - sum(packings.map(({ rows, pitch }) => rows * pitch));
    // The cables to the top run across the whole width, and need more room than those in a pod.
    const gaps = blocks.slice(1).map((_, level) => (level === this.top - 1 ? 2.4 : 1));
    let bottom = margin + height - (this.top > 0 ? 0 : spare / 2);
    blocks.forEach((row, level) => {
      const { rows, pitch } = packings[level];
      this.placeLevel(this.ordered(row), bottom - rows * pitch, rows, pitch);
      bottom -= rows * pitch + (spare * (gaps[level] || 0)) / sum(gaps);
    });
    this.band = this.isPacked ? this.bandBetween : undefined;
  }

  /**
   * @param {Block[]} blocks
   * @returns {Block[]} Each over the switches that it serves. Planes serve all alike, and stay in order of name.
   */
  ordered(blocks) {
    const places = new Map(
      blocks.map(block => {
        const below = block.members.flatMap(neighbours).flatMap(device => this.tiles.get(device) || []);
        return [block, block.level === this.top ? 0 : sum(below.map(tile => tile.x)) / (below.length || 1)];
      }),
    );
    return blocks.sort((a, b) => lookUp(places, a) - lookUp(places, b) || byName(a.members[0], b.members[0]));
  }

  /**
   * @param {Block[]} blocks
   * @param {number} y
   * @param {number} rows
   * @param {number} pitch
   */
  placeLevel(blocks, y, rows, pitch) {
    const unit = this.width / widthOf(blocks, rows);
    const step = this.isPacked ? pitch : unit;
    // The names of a level are tilted together.
    const names = blocks.flatMap(({ members }) =>
      this.isPacked ? titleOf(members) : members.map(({ label }) => label),
    );
    const tiltBelow = Math.min(6 + LETTER_WIDTH * greatest(names.map(name => name.length)), 150);
    let left = this.side;
    for (const block of blocks) {
      const columns = Math.ceil(block.members.length / rows);
      const slot = (columns + GAP) * unit;
      const height = Math.ceil(block.members.length / columns) * pitch;
      const frame = {
        x: left + (slot - columns * step) / 2,
        y: y + (rows * pitch - height) / 2,
        width: columns * step,
        height,
      };
      const isTop = block.level === this.top && this.top > 0;
      const mayTilt = isTop || block.level === 0;
      block.frame = frame;
      block.members.forEach((device, i) =>
        this.tiles.set(device, {
          x: frame.x + ((i % columns) + 0.5) * step,
          y: frame.y + (Math.floor(i / columns) + 0.5) * pitch,
          size: pitch * TILE_SHARE,
          side: this.isPacked ? 'inside' : isTop ? 'above' : 'below',
          room: step,
          tiltBelow: mayTilt ? tiltBelow : 0,
        }),
      );
      if (this.isPacked || blocks.length > 1) this.frames.push(frame);
      if (this.isPacked && mayTilt) {
        this.captions.push({
          x: left + slot / 2,
          y: isTop ? frame.y - 12 : frame.y + height + 13,
          text: titleOf(block.members),
          room: slot,
          tilt: isTop ? 'up' : 'down',
          tiltBelow,
        });
      }
      left += slot;
    }
  }

  /** @type {Layout['course']} */
  course(a, b) {
    const [lower, upper] = [lookUp(this.tiles, a), lookUp(this.tiles, b)].sort((p, q) => q.y - p.y || p.x - q.x);
    if (lookUp(this.blockOf, a).level === lookUp(this.blockOf, b).level)
      return [arc(centre(lower), centre(upper), 0.15)];
    if (this.isPacked) return [rise(centre(lower), centre(upper))];
    return [
      [
        [lower.x, lower.y - lower.size / 2],
        [upper.x, upper.y + upper.size / 2],
      ],
    ];
  }

  /** @type {NonNullable<Layout['band']>} */
  bandBetween(a, b) {
    const [lower, upper] = [lookUp(this.blockOf, a), lookUp(this.blockOf, b)].sort((p, q) => p.id - q.id);
    if (lower.level === upper.level) return { key: [a.guid, b.guid].sort().join(), course: () => this.course(a, b) };
    const [low, high] = lookUp(this.blockOf, a) === lower ? [a, b] : [b, a];
    // Unless there are many planes, a band for each pair of columns keeps the look of cables.
    const isByColumn = upper.level < this.top || this.planes <= 2;
    /** @type {(block: Block, device: Device, other: Block) => number} */
    const anchor = ({ frame }, device, other) =>
      isByColumn
        ? lookUp(this.tiles, device).x
        : frame.x + frame.width * (0.1 + (0.8 * (other.frame.x + other.frame.width / 2 - this.side)) / this.width);
    const [from, to] = [anchor(lower, low, upper), anchor(upper, high, lower)];
    return {
      key: `${lower.id} ${from} ${upper.id} ${to}`,
      course: () => [rise([from, lower.frame.y], [to, upper.frame.y + upper.frame.height])],
    };
  }
}

/** @type {(places: Map<Device, number[]>, size: Size) => Layout} */
export const treeLayout = (places, size) =>
  new TreeLayout(new Map([...places].map(([d, [level]]) => [d, level])), size);
