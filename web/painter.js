// Draws one frame. Lines and letters keep their size in pixels at any zoom.
import { lookUp } from './collections.js';
import { COLOURS } from './colouring.js';
import { otherEnd } from './fabric.js';
import { Labels } from './labels.js';

const FONT = '11px system-ui, sans-serif';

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
    const { frames, tiles } = picture.scene.layout;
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
    new Labels(this, visible).paint();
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
    pen.globalAlpha = picture.focus && !isLit && !rim ? 0.4 : 1;
    this.square(
      tile,
      size,
      cells.length === 0 || device.absent ? fill : picture.colouring.isScale ? COLOURS.frame : COLOURS.rack,
    );
    pen.strokeStyle = rim || (isLit ? COLOURS.focus : '#ffffff30');
    pen.lineWidth = (isLit || rim) && size > 8 ? 2 : 1;
    pen.stroke();
    for (const cell of cells)
      this.square(cell, cell.size * view.k * 0.72, picture.cellColour(cell.link, otherEnd(cell.link, device)));
    pen.globalAlpha = 1;
  }
}
