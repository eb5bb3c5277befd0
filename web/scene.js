// A fabric laid out: where its tiles, hosts and cables are, and what lies under the pointer.
import { groupBy, lookUp } from './collections.js';
import { isHost, otherEnd } from './fabric.js';
import { forceLayout } from './force_layout.js';
import { crowding, distanceToLine } from './geometry.js';
import { gridLayout } from './grid_layout.js';
import { groupLayout } from './group_layout.js';
import { treeLayout } from './tree_layout.js';

/** In pixels, the least size of a host that is shown inside its switch. */
const LEAST_CELL = 3.4;
const POINTER_REACH = 5;

/** @type {(devices: Device[], shape: ShapeReport, size: Size) => Layout} */
function layOut(devices, shape, size) {
  if (shape.kind === 'graph' || !devices.every(device => shape.places[device.guid])) return forceLayout(devices, size);
  const places = new Map(devices.map(device => [device, shape.places[device.guid]]));
  return { tree: treeLayout, grid: gridLayout, groups: groupLayout }[shape.kind](places, size);
}

export class Scene {
  /**
   * @param {import('./fabric.js').Fabric} fabric
   * @param {ShapeReport} shape
   * @param {Size} size
   */
  constructor(fabric, shape, size) {
    const layout = layOut(fabric.drawn(), shape, size);
    this.layout = layout;
    /** @type {(link: Link) => string} */
    const keyOf = ({ a, b }) => (layout.band ? layout.band(a, b).key : [a.guid, b.guid].sort().join());
    /** @type {Strand[]} */
    this.strands = [
      ...groupBy(
        [...fabric.links].filter(link => this.isTrunk(link)),
        keyOf,
      ).values(),
    ].map(links => {
      const [{ a, b }] = links;
      return { links, lines: layout.band ? layout.band(a, b).course() : layout.course(a, b) };
    });
    /** By strand. */
    this.crowding = crowding(this.strands.map(strand => strand.lines));
    /** The cables to each tile's hosts, in order of port. */
    this.hostLinks = new Map(
      [...layout.tiles.keys()].map(device => [
        device,
        [...device.links]
          .sort(([p], [q]) => p - q)
          .map(([, link]) => link)
          .filter(link => !this.isTrunk(link) && isHost(otherEnd(link, device))),
      ]),
    );
  }

  /** @type {(link: Link) => Link[]} Those that are drawn as one with it. */
  strandOf(link) {
    return (this.strands.find(strand => strand.links.includes(link)) || { links: [link] }).links;
  }

  /** @param {Link} link */
  isTrunk(link) {
    return link.a !== link.b && this.layout.tiles.has(link.a) && this.layout.tiles.has(link.b);
  }

  /**
   * @param {Device} device
   * @returns {Device[]} Itself, or the switches that it is folded into.
   */
  homesOf(device) {
    if (this.layout.tiles.has(device)) return [device];
    return [...device.links.values()].map(link => otherEnd(link, device)).filter(home => this.layout.tiles.has(home));
  }

  /**
   * @param {Device} device
   * @param {number} scale
   * @returns {{ link: Link, x: number, y: number, size: number }[]} Its hosts, unless they would be too small.
   */
  cellsOf(device, scale) {
    const [tile, links] = [lookUp(this.layout.tiles, device), lookUp(this.hostLinks, device)];
    const columns = Math.max(Math.ceil(Math.sqrt(links.length)), 2);
    const rows = Math.ceil(links.length / columns);
    const hasTitle = tile.side === 'inside' && tile.size * scale > 60;
    const size = (tile.size * (hasTitle ? 0.7 : 0.84)) / columns;
    if (size * scale < LEAST_CELL) return [];
    return links.map((link, i) => ({
      link,
      x: tile.x + ((i % columns) - (Math.min(columns, links.length) - 1) / 2) * size,
      y: tile.y + (Math.floor(i / columns) - (rows - 1) / 2) * size + (hasTitle ? tile.size * 0.09 : 0),
      size,
    }));
  }

  /**
   * @param {Point} point
   * @param {number} scale
   * @param {Strand[]} onTop Those that were drawn over the rest.
   * @returns {Device | Link[] | null}
   */
  at(point, scale, onTop) {
    /** @type {(box: { x: number, y: number, size: number }) => boolean} */
    const isHit = ({ x, y, size }) => Math.max(Math.abs(point[0] - x), Math.abs(point[1] - y)) <= size / 2;
    for (const [device, tile] of this.layout.tiles) {
      if (!isHit(tile)) continue;
      // Small cells would leave nothing of the switch to click on.
      const cell = this.cellsOf(device, scale).find(each => each.size * scale > 2.5 * LEAST_CELL && isHit(each));
      return cell ? otherEnd(cell.link, device) : device;
    }
    for (const strands of [onTop, this.strands]) {
      const distances = strands.map(strand => Math.min(...strand.lines.map(line => distanceToLine(point, line))));
      const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
      if (least * scale <= POINTER_REACH) return strands[distances.indexOf(least)].links;
    }
    return null;
  }
}
