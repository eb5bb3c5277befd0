// What colour everything has. This is worked out when the fabric, the colouring or the focus changes, and not for
// each frame of a zoom.
import { greatest, lookUp } from './collections.js';
import { COLOURS, byState, heat, worstOf } from './colouring.js';
import { isHost } from './fabric.js';

/** Beyond this many, the cables that stand out are shown by their strands. */
const MOST_SINGLE_CABLES = 300;

/** @typedef {Strand & { colour: string, opacity: number, width: number, weight: number, isBroken?: boolean }} Stroke */

export class Picture {
  /**
   * @param {import('./scene.js').Scene} scene
   * @param {Colouring} colouring
   * @param {Focus | null} focus
   */
  constructor(scene, colouring, focus) {
    this.scene = scene;
    this.colouring = colouring;
    this.focus = focus;
    this.background = this.backgroundStrokes();
    /** @type {(link: Link) => string | null} On a scale, a dead link must not pass for an idle one. */
    const alarm = link =>
      link.state === 'down' ? byState.colour(link) : colouring.isScale ? null : colouring.colour(link);
    this.foreground = focus
      ? this.standingOut(
          link => this.focusColour(link),
          link => focus.links.get(link) || 0,
        )
      : this.standingOut(alarm, colouring.weight);
    /** The tiles that hold something in focus. */
    this.lit = new Set(focus ? [...focus.devices].flatMap(device => scene.homesOf(device)) : []);
    this.tileColours = new Map([...scene.layout.tiles.keys()].map(device => [device, this.coloursOf(device)]));
    /** The tiles whose names are shown whatever the zoom. */
    this.named = focus ? [...this.lit] : [...this.tileColours].filter(([, { rim }]) => rim).map(([device]) => device);
  }

  /** @returns {Stroke[]} */
  backgroundStrokes() {
    const {
      colouring,
      scene: { strands, crowding },
    } = this;
    const brightness = (colouring.isScale ? 2 : 1.25) * (this.focus ? 0.3 : 1);
    const thickest = greatest(strands.map(strand => strand.links.length));
    return strands
      .map((strand, i) => {
        const worst = worstOf(strand.links, colouring);
        return {
          ...strand,
          colour: (colouring.isScale && colouring.colour(worst)) || COLOURS.cable,
          opacity: brightness * Math.min(crowding[i] ** -0.5, 0.5),
          width: strands.length > 200 ? 1 : 1 + strand.links.length / thickest,
          weight: colouring.weight(worst),
        };
      })
      .sort((a, b) => a.weight - b.weight);
  }

  /**
   * @param {(link: Link) => string | null} colourOf
   * @param {(link: Link) => number} weightOf
   * @returns {Stroke[]}
   */
  standingOut(colourOf, weightOf) {
    const { layout, strands } = this.scene;
    let chosen = strands
      .map(({ lines, links }) => ({ lines, links: links.filter(colourOf) }))
      .filter(s => s.links.length);
    const cables = chosen.flatMap(strand => strand.links);
    if (layout.band && cables.length <= MOST_SINGLE_CABLES)
      chosen = cables.map(link => ({ lines: layout.course(link.a, link.b), links: [link] }));
    return chosen
      .map(strand => {
        const worst = strand.links.reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a));
        const [opacity, width] = chosen.length > 200 ? [0.55, 1] : chosen.length > 16 ? [0.9, 1.5] : [1, 2.5];
        const isBroken = worst.state === 'down';
        return {
          ...strand,
          colour: colourOf(worst) || COLOURS.cable,
          opacity,
          width,
          weight: weightOf(worst),
          isBroken,
        };
      })
      .sort((a, b) => a.weight - b.weight);
  }

  /**
   * @param {Link} link
   * @returns {string | null}
   */
  focusColour(link) {
    const share = this.focus ? this.focus.links.get(link) : undefined;
    if (share === undefined) return null;
    return share === null ? this.colouring.colour(link) || COLOURS.focus : heat(share);
  }

  /**
   * @param {Device} device
   * @returns {{ fill: string, rim: string | null }} The rim tells of its worst cable, hosts' cables included.
   */
  coloursOf(device) {
    const links = [...device.links.values()];
    const plain = lookUp(this.scene.hostLinks, device).length > 0 ? COLOURS.leaf : COLOURS.tile;
    if (links.length === 0) return { fill: plain, rim: null };
    if (links.every(link => link.state === 'down')) return { fill: '#5c1f2a', rim: byState.colour(links[0]) };
    const colour = this.colouring.colour(worstOf(links, this.colouring));
    return this.colouring.isScale ? { fill: colour || plain, rim: null } : { fill: plain, rim: colour };
  }

  /**
   * @param {Link} link
   * @returns {string} For the host at its end.
   */
  cellColour(link) {
    const { focus } = this;
    if (focus && [link.a, link.b].some(end => isHost(end) && focus.devices.has(end))) return COLOURS.focus;
    return (link.state === 'down' ? byState : this.colouring).colour(link) || COLOURS.host;
  }
}
