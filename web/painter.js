// Draws one frame. Lines and letters keep their size in pixels at any zoom.
import { lookUp } from './collections.js';
import { COLOURS } from './colouring.js';

const FONT = '11px system-ui, sans-serif';
const LONGEST_LABEL = 22;
const LONGEST_TILTED_LABEL = 14;
const MOST_TAGS = 24;

/** @type {(text: string, most?: number) => string} Names differ at their ends. */
const shortened = (text, most = LONGEST_LABEL) => (text.length > most ? `…${text.slice(1 - most)}` : text);

export class Painter {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {import('./picture.js').Picture} picture
   * @param {import('d3-zoom').Transform} view
   * @param {Size} size
   */
  constructor(pen, picture, view, size) {
    this.pen = pen;
    this.picture = picture;
    this.view = view;
    this.size = size;
  }

  paint() {
    const { pen, picture, view } = this;
    const { frames, tiles, captions } = picture.scene.layout;
    Object.assign(pen, { font: FONT, textBaseline: 'middle', lineJoin: 'round', fillStyle: COLOURS.frame });
    picture.background.forEach(stroke => this.stroke(stroke));
    pen.globalAlpha = 1;
    for (const { x, y, width, height } of frames) {
      const [left, top] = this.onScreen(x, y);
      pen.fillRect(left - 2, top - 2, width * view.k + 4, height * view.k + 4);
    }
    const visible = [...tiles].filter(([, tile]) => this.isVisible(tile));
    for (const [device, tile] of visible) this.tile(device, tile);
    picture.foreground.forEach(stroke => this.stroke(stroke));
    pen.globalAlpha = 1;
    for (const [device, tile] of visible) this.label(device, tile);
    for (const caption of captions) this.caption(caption);
    if (picture.named.length <= MOST_TAGS) this.tags();
  }

  /** @type {(x: number, y: number) => Point} */
  onScreen(x, y) {
    return [x * this.view.k + this.view.x, y * this.view.k + this.view.y];
  }

  /** @param {Tile} tile */
  isVisible(tile) {
    const [x, y] = this.onScreen(tile.x, tile.y);
    const reach = tile.size * this.view.k + 60;
    return x > -reach && y > -reach && x < this.size.width + reach && y < this.size.height + reach;
  }

  /** @param {import('./picture.js').Stroke} stroke */
  stroke({ lines, colour, opacity, width, isBroken }) {
    const { pen, view } = this;
    pen.strokeStyle = colour;
    pen.globalAlpha = Math.min(1, opacity * view.k ** 0.25);
    pen.lineWidth = width;
    pen.setLineDash(isBroken ? [7, 5] : []);
    pen.beginPath();
    for (const line of lines) {
      pen.moveTo(...this.onScreen(...line[0]));
      for (let i = 1; i < line.length; ++i) pen.lineTo(...this.onScreen(...line[i]));
    }
    pen.stroke();
    pen.setLineDash([]);
  }

  /** @type {(box: { x: number, y: number }, size: number, fill: string) => void} */
  square(box, size, fill) {
    const [x, y] = this.onScreen(box.x, box.y);
    this.pen.fillStyle = fill;
    this.pen.beginPath();
    this.pen.roundRect(x - size / 2, y - size / 2, size, size, Math.min(size * 0.18, 6));
    this.pen.fill();
  }

  /** @type {(device: Device, tile: Tile) => void} */
  tile(device, tile) {
    const { pen, picture, view } = this;
    const { fill, rim } = lookUp(picture.tileColours, device);
    const cells = picture.scene.cellsOf(device, view.k);
    const isLit = picture.lit.has(device);
    const size = tile.size * view.k;
    this.square(tile, size, COLOURS.ground);
    pen.globalAlpha = picture.focus && !isLit ? 0.4 : 1;
    this.square(
      tile,
      size,
      cells.length === 0 || device.absent ? fill : picture.colouring.isScale ? COLOURS.frame : COLOURS.rack,
    );
    pen.strokeStyle = isLit ? COLOURS.focus : rim || '#ffffff30';
    pen.lineWidth = (isLit || rim) && size > 8 ? 2 : 1;
    pen.stroke();
    for (const cell of cells) this.square(cell, cell.size * view.k * 0.72, picture.cellColour(cell.link));
    pen.globalAlpha = 1;
  }

  /** @type {(tile: Tile, text: string) => boolean} */
  fits(tile, text) {
    const room = (tile.side === 'inside' ? tile.size : tile.room) * this.view.k;
    return room > (tile.side === 'inside' ? 60 : 20) && this.pen.measureText(text).width + 4 <= room;
  }

  /** @type {(device: Device, tile: Tile) => void} */
  label(device, tile) {
    const [x, y] = this.onScreen(tile.x, tile.y);
    const half = (tile.size * this.view.k) / 2;
    const text = shortened(device.label);
    const isAbove = tile.side === 'above';
    const isStrong = tile.side === 'inside' || this.picture.named.includes(device);
    const colour = isStrong ? COLOURS.text : COLOURS.quiet;
    if (tile.side === 'inside') {
      if (this.fits(tile, text)) this.write(text, [x, y - half * 0.78], colour);
    } else if (tile.room * this.view.k < (tile.tiltBelow || 0)) {
      if (tile.room * this.view.k >= 11)
        this.write(text, [x, y + (isAbove ? -1 : 1) * (half + 7)], colour, isAbove ? 'up' : 'down');
    } else if (this.fits(tile, text)) {
      this.write(text, [x, y + (isAbove ? -1 : 1) * (half + 10)], colour);
    }
  }

  /** @param {Caption} caption */
  caption({ x, y, text, room, tilt, tiltBelow = 0 }) {
    const pixels = room * this.view.k;
    const fits = Math.max(this.pen.measureText(shortened(text)).width + 6, tiltBelow) <= pixels;
    if (fits || (tilt && pixels > 13)) this.write(text, this.onScreen(x, y), COLOURS.quiet, fits ? undefined : tilt);
  }

  /** Names the tiles that matter and are too small for a label, where there is room. */
  tags() {
    const { pen, picture } = this;
    /** @type {[number, number, number][]} */
    const taken = [];
    for (const device of picture.named) {
      const tile = lookUp(picture.scene.layout.tiles, device);
      const text = shortened(device.label);
      if (this.fits(tile, text) || (tile.side !== 'inside' && tile.tiltBelow && tile.room * this.view.k >= 11))
        continue;
      const width = pen.measureText(text).width + 10;
      const [x, middle] = this.onScreen(tile.x, tile.y);
      const y = middle - (tile.size * this.view.k) / 2 - 13;
      if (taken.some(([u, v, other]) => Math.abs(u - x) < (width + other) / 2 && Math.abs(v - y) < 18)) continue;
      taken.push([x, y, width]);
      pen.fillStyle = COLOURS.ground;
      pen.fillRect(x - width / 2, y - 9, width, 17);
      this.write(text, [x, y], COLOURS.text);
    }
  }

  /** @type {(text: string, at: Point, colour: string, tilt?: 'up' | 'down') => void} */
  write(text, at, colour, tilt = undefined) {
    const { pen } = this;
    pen.save();
    pen.translate(...at);
    const shown = shortened(text, tilt && LONGEST_TILTED_LABEL);
    if (tilt) pen.rotate(-Math.PI / 3);
    pen.textAlign = tilt ? (tilt === 'up' ? 'left' : 'right') : 'center';
    Object.assign(pen, { fillStyle: colour, strokeStyle: COLOURS.ground, lineWidth: 3 });
    pen.strokeText(shown, 0, 0);
    pen.fillText(shown, 0, 0);
    pen.restore();
  }
}
