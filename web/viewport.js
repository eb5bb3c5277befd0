// The canvas: zooming, pointing, and drawing at most once a frame.
import { select } from 'd3-selection';
import { zoom, zoomIdentity, zoomTransform } from 'd3-zoom';
import { byId, counted } from './dom.js';
import { linkName } from './fabric.js';
import { Painter } from './painter.js';

/** In pixels, a tile in which each host can be clicked. */
const CLOSE_TILE = 90;

export class Viewport {
  /** @param {(target: Device | Link[] | null) => void} onClick */
  constructor(onClick) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId('map'));
    /** @type {import('./picture.js').Picture | null} */
    this.picture = null;
    this.isDue = false;
    this.zoom = zoom()
      .scaleExtent([0.8, 60])
      .on('zoom', () => this.redraw());
    select(this.canvas).call(this.zoom);
    this.canvas.onclick = event => onClick(this.targetOf(event));
    this.canvas.onmousemove = event => this.showTip(event, this.targetOf(event));
    this.canvas.onmouseleave = event => this.showTip(event, null);
  }

  /** @returns {Size} */
  size() {
    return { width: Math.max(this.canvas.clientWidth, 320), height: Math.max(this.canvas.clientHeight, 280) };
  }

  /** @param {import('./picture.js').Picture | null} picture */
  show(picture) {
    this.picture = picture;
    this.redraw();
  }

  showAll() {
    select(this.canvas).call(this.zoom.transform, zoomIdentity);
  }

  /** @param {Tile} tile */
  closeInOn(tile) {
    const { width, height } = this.size();
    const view = zoomIdentity.translate(width / 2, height / 2).scale(Math.max(CLOSE_TILE / tile.size, 1));
    select(this.canvas).call(this.zoom.transform, view.translate(-tile.x, -tile.y));
  }

  redraw() {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      const { canvas, picture } = this;
      const size = { width: canvas.clientWidth, height: canvas.clientHeight };
      canvas.width = size.width * devicePixelRatio;
      canvas.height = size.height * devicePixelRatio;
      const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
      pen.scale(devicePixelRatio, devicePixelRatio);
      if (picture) new Painter(pen, picture, zoomTransform(canvas), size).paint();
    });
  }

  /**
   * @param {MouseEvent} event
   * @returns {Device | Link[] | null}
   */
  targetOf(event) {
    const view = zoomTransform(this.canvas);
    const { picture } = this;
    return picture && picture.scene.at(view.invert([event.offsetX, event.offsetY]), view.k, picture.foreground);
  }

  /**
   * @param {MouseEvent} event
   * @param {Device | Link[] | null} target
   */
  showTip(event, target) {
    const tip = byId('tip');
    tip.hidden = !target;
    this.canvas.style.cursor = target ? 'pointer' : '';
    if (!target) return;
    if (!Array.isArray(target)) tip.textContent = target.title;
    else
      tip.textContent =
        linkName(target[0]) + (target.length > 1 ? `\nand ${counted(target.length - 1, 'more cable')}` : '');
    tip.style.left = `${Math.min(event.offsetX + 14, this.canvas.clientWidth - tip.offsetWidth)}px`;
    tip.style.top = `${Math.min(event.offsetY + 14, this.canvas.clientHeight - tip.offsetHeight)}px`;
  }
}
