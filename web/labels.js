// Writes the names on one frame. A name never covers another switch, where it would be taken for that one's.
import { COLOURS } from './colouring.js';

const LONGEST_LABEL = 22;
const LONGEST_TILTED_LABEL = 14;
const MOST_TAGS = 24;
const LINE_HEIGHT = 12;
const TILT = Math.PI / 3;
/** Where a tag is tried, as seen from its tile. */
const DIRECTIONS = [
  [0, -1],
  [0, 1],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
  [1, 0],
  [-1, 0],
];

/** @typedef {{ x: number, y: number, width: number, height: number }} Box In pixels, around x and y. */

/** @type {(text: string, most?: number) => string} Names differ at their ends. */
const shortened = (text, most = LONGEST_LABEL) => (text.length > most ? `…${text.slice(1 - most)}` : text);

/** @type {(a: Box, b: Box) => boolean} */
const overlap = (a, b) =>
  2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;

export class Labels {
  /**
   * @param {import('./painter.js').Painter} painter
   * @param {[Device, Tile][]} visible
   */
  constructor(painter, visible) {
    this.painter = painter;
    this.pen = painter.pen;
    this.scale = painter.view.k;
    this.visible = visible;
    /** @type {Map<Device, Box>} */
    this.tiles = new Map(
      visible.map(([device, tile]) => {
        const [x, y] = painter.onScreen(tile.x, tile.y);
        return [device, { x, y, width: tile.size * this.scale, height: tile.size * this.scale }];
      }),
    );
    this.covered = [...this.tiles.values()];
    /** @type {Box[]} */
    this.written = [];
  }

  paint() {
    const { picture } = this.painter;
    const labelled = new Map(this.visible.filter(([device, tile]) => this.label(device, tile)));
    for (const caption of picture.scene.layout.captions) this.caption(caption);
    for (const [home, text] of picture.alarms.slice(0, MOST_TAGS)) this.tag(home, text, COLOURS.down);
    const alarmed = new Set(picture.alarms.filter(([home]) => home.absent).map(([home]) => home));
    const nameless = picture.named.filter(device => !labelled.has(device) && !alarmed.has(device));
    if (nameless.length <= MOST_TAGS) for (const device of nameless) this.tag(device, device.label, COLOURS.text);
  }

  /** @type {(text: string) => number} */
  widthOf(text) {
    return this.pen.measureText(text).width;
  }

  /** @type {(device: Device, tile: Tile) => boolean} Whether there was room. */
  label(device, tile) {
    const [x, y] = this.painter.onScreen(tile.x, tile.y);
    const half = (tile.size * this.scale) / 2;
    const text = shortened(device.label);
    const sign = tile.side === 'above' ? -1 : 1;
    const isStrong = tile.side === 'inside' || this.painter.picture.named.includes(device);
    const colour = device.absent ? COLOURS.down : isStrong ? COLOURS.text : COLOURS.quiet;
    if (tile.side === 'inside') {
      const fits = half > 30 && this.widthOf(text) + 4 <= 2 * half;
      if (fits) this.write(text, [x, y - half * 0.78], colour);
      return fits;
    }
    const room = tile.room * this.scale;
    if (room < (tile.tiltBelow || 0)) return room >= 11 && this.tilted(text, [x, y + sign * (half + 7)], colour, sign);
    return room > 20 && this.widthOf(text) + 4 <= room && this.level(text, [x, y + sign * (half + 10)], colour);
  }

  /** @param {Caption} caption */
  caption({ x, y, text, room, tilt, tiltBelow = 0 }) {
    const pixels = room * this.scale;
    const at = this.painter.onScreen(x, y);
    const fits = Math.max(this.widthOf(shortened(text)) + 6, tiltBelow) <= pixels;
    if (fits) this.level(shortened(text), at, COLOURS.quiet);
    else if (tilt && pixels > 13) this.tilted(text, at, COLOURS.quiet, tilt === 'up' ? -1 : 1);
  }

  /** @type {(box: Box) => boolean} */
  isFree(box) {
    return !this.covered.some(other => overlap(box, other)) && !this.written.some(other => overlap(box, other));
  }

  /** @type {(text: string, at: Point, colour: string) => boolean} */
  level(text, [x, y], colour) {
    const box = { x, y, width: this.widthOf(text), height: LINE_HEIGHT };
    if (!this.isFree(box)) return false;
    this.written.push(box);
    this.write(text, [x, y], colour);
    return true;
  }

  /** @type {(name: string, at: Point, colour: string, sign: number) => boolean} It runs up for a sign of -1. */
  tilted(name, [x, y], colour, sign) {
    const text = shortened(name, LONGEST_TILTED_LABEL);
    const boxes = Array.from({ length: Math.ceil(this.widthOf(text) / 8) }, (_, i) => ({
      x: x - sign * (8 * i + 4) * Math.cos(TILT),
      y: y + sign * (8 * i + 4) * Math.sin(TILT),
      width: 10,
      height: 10,
    }));
    if (boxes.some(box => this.covered.some(tile => overlap(box, tile)))) return false;
    this.written.push(...boxes);
    this.write(text, [x, y], colour, sign);
    return true;
  }

  /** @type {(device: Device, name: string, colour: string) => void} In the nearest free place, with a line to it. */
  tag(device, name, colour) {
    const { pen } = this;
    const { size } = this.painter;
    const tile = this.tiles.get(device);
    if (!tile) return;
    const text = shortened(name, LONGEST_LABEL + 8);
    const [width, height] = [this.widthOf(text) + 10, LINE_HEIGHT + 5];
    for (let gap = 6; gap < 120; gap += 12) {
      const box = DIRECTIONS.map(([right, down]) => ({
        x: Math.max(width / 2, Math.min(tile.x + right * ((tile.width + width) / 2 + gap / 2), size.width - width / 2)),
        y: tile.y + down * ((tile.height + height) / 2 + gap),
        width,
        height,
      })).find(each => each.y > height / 2 && each.y < size.height - height / 2 && this.isFree(each));
      if (!box) continue;
      this.written.push(box);
      Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 1 });
      pen.beginPath();
      pen.moveTo(tile.x, tile.y);
      pen.lineTo(box.x, box.y);
      pen.stroke();
      pen.fillRect(tile.x - 1.5, tile.y - 1.5, 3, 3);
      pen.fillStyle = COLOURS.ground;
      pen.fillRect(box.x - width / 2, box.y - height / 2, width, height);
      pen.strokeRect(box.x - width / 2, box.y - height / 2, width, height);
      return this.write(text, [box.x, box.y], colour);
    }
  }

  /** @type {(text: string, at: Point, colour: string, tilt?: number) => void} */
  write(text, at, colour, tilt = 0) {
    const { pen } = this;
    pen.save();
    pen.translate(...at);
    if (tilt) pen.rotate(-TILT);
    pen.textAlign = tilt ? (tilt < 0 ? 'left' : 'right') : 'center';
    Object.assign(pen, { fillStyle: colour, strokeStyle: COLOURS.ground, lineWidth: 3 });
    pen.strokeText(text, 0, 0);
    pen.fillText(text, 0, 0);
    pen.restore();
  }
}
