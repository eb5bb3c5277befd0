// What colour everything has. This is worked out when the fabric, the colouring or the focus changes, and not for
// each frame of a zoom. What is in focus is white, which means nothing else, and faults are drawn over it.
import { greatest, groupBy, lookUp } from './collections.js';
import { COLOURS, byState, worstOf } from './colouring.js';
import { isOfDeadSwitch } from './fabric.js';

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
    this.foreground = [...this.deadSwitchStrokes(), ...this.focusStrokes(), ...this.faultStrokes()];
    /** The tiles that hold something in focus. */
    this.lit = new Set(focus ? [...focus.devices].flatMap(device => scene.homesOf(device)) : []);
    this.tileColours = new Map([...scene.layout.tiles.keys()].map(device => [device, this.coloursOf(device)]));
    const troubled = [...this.tileColours].filter(([, { rim }]) => rim).map(([device]) => device);
    /** The tiles whose names are shown whatever the zoom. */
    this.named = focus ? [...this.lit] : troubled;
    const deadHosts = groupBy(focus ? focus.dead : [], host => scene.homesOf(host)[0]);
    /** @type {[Device, string][]} What is written beside a tile in red. */
    this.alarms = [];
    for (const [home, [first, ...others]] of deadHosts)
      this.alarms.push([home, `${first.label}${others.length > 0 ? ` +${others.length}` : ''} dead`]);
    for (const device of troubled) if (device.absent) this.alarms.push([device, `${device.label} missing`]);
  }

  /** @type {(link: Link) => string | null} On a scale, a dead link must not pass for an idle one. */
  faultColour(link) {
    if (link.state === 'down') return COLOURS.down;
    return this.colouring.isScale ? null : this.colouring.colour(link);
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
      .flatMap((strand, i) => {
        if (strand.links.every(link => link.state === 'down')) return [];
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

  /** @returns {Stroke[]} They are faint, so that a cable that has died by itself is seen among them. */
  deadSwitchStrokes() {
    return this.standingOut(
      link => (isOfDeadSwitch(link) ? COLOURS.down : null),
      () => 0,
    ).map(stroke => ({ ...stroke, opacity: 0.4, width: 1 }));
  }

  /** @returns {Stroke[]} */
  focusStrokes() {
    const { focus, colouring } = this;
    if (!focus) return [];
    /** @type {(link: Link) => string | null} */
    const colourOf = link => this.faultColour(link) || (colouring.isScale && colouring.colour(link)) || COLOURS.focus;
    const strokes = this.standingOut(
      link => (focus.links.has(link) ? colourOf(link) : null),
      link => focus.links.get(link) || 0,
    );
    const calm = strokes.length > 40 && !colouring.isScale ? 0.5 : 1;
    return strokes.map(stroke => ({ ...stroke, opacity: stroke.opacity * calm * (0.4 + 0.6 * stroke.weight) }));
  }

  /** @returns {Stroke[]} */
  faultStrokes() {
    return this.standingOut(
      link => (isOfDeadSwitch(link) ? null : this.faultColour(link)),
      link => (link.state === 'down' ? Number.MAX_VALUE : this.colouring.weight(link)),
    );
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
   * @param {Device} device
   * @returns {{ fill: string, rim: string | null }} The rim tells of its worst cable, hosts' cables included.
   */
  coloursOf(device) {
    if (device.absent) return { fill: '#5c1f2a', rim: COLOURS.down };
    const links = [...device.links.values()].filter(link => !isOfDeadSwitch(link));
    const plain = lookUp(this.scene.hostLinks, device).length > 0 ? COLOURS.leaf : COLOURS.tile;
    if (links.length === 0) return { fill: plain, rim: null };
    const dead = worstOf(links, byState).state === 'down' ? COLOURS.down : null;
    const colour = this.colouring.colour(worstOf(links, this.colouring));
    return this.colouring.isScale ? { fill: colour || plain, rim: dead } : { fill: plain, rim: dead || colour };
  }

  /**
   * @param {Link} link
   * @param {Device} host
   * @returns {string}
   */
  cellColour(link, host) {
    const { focus, colouring } = this;
    const chosen = focus && focus.devices.has(host) && COLOURS.focus;
    return this.faultColour(link) || chosen || colouring.colour(link) || COLOURS.host;
  }
}
