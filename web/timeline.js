// The time slider and its buttons.
import { axisBottom } from 'd3-axis';
import { byId, drawing, field, onSubmit } from './dom.js';
import { Lane } from './lane.js';
import { axisAt, timeScale } from './plot.js';
import { render } from './render.js';
import { FAULT_KINDS, NOTABLE_KINDS } from './time_axis.js';
import { dateText, parseTime, tickText } from './times.js';

const SLIDER_STEPS = 1000;
/** Half the slider's thumb, in pixels. */
const INSET = 7;
const FRAME_MS = 400;
/** The whole slider plays in this many frames, but never slower than it happened. */
const FRAMES = 150;

/** @type {(time: number | null) => string | null} */
export const asAt = time => (time === null ? null : (Math.ceil(time * 1000) / 1000).toFixed(3));

export class Timeline {
  /**
   * @param {import('./time_axis.js').TimeAxis} axis
   * @param {import('./address.js').Address} address
   */
  constructor(axis, address) {
    this.axis = axis;
    this.address = address;
    this.slider = /** @type {HTMLInputElement} */ (byId('slider'));
    this.steps = new Lane();
    /** @type {Period | null} While the thumb is held, the axis stands still. */
    this.held = null;
    /** Further moves of the thumb make no new step for Back. */
    this.hasSlid = false;
    this.isPlaying = false;
    this.nextFrame = 0;
    /** @type {Moment['at']} */
    this.shownAt = null;
    this.shownTime = NaN;
    /** @type {Period | undefined} Of the selected job. */
    this.stretch = undefined;
    this.listen();
  }

  listen() {
    const { axis, slider } = this;
    slider.oninput = () => this.slide();
    slider.onpointerdown = () => Object.assign(this, { held: axis.period(), hasSlid: false });
    slider.onpointerup = slider.onpointercancel = () => setTimeout(() => Object.assign(this, { held: null }));
    byId('play').onclick = () => (this.isPlaying ? this.pause() : this.play());
    byId('previous').onclick = () => this.step(time => axis.previous(time));
    byId('next').onclick = () => this.step(time => axis.next(time));
    for (const id of ['live', 'leave']) byId(id).onclick = () => this.jump(null);
    const span = /** @type {HTMLSelectElement} */ (byId('span'));
    span.onchange = () => {
      Object.assign(axis, { span: Number(span.value), end: null });
      this.address.amend({});
    };
    const typed = field('time', 'time');
    typed.oninput = () => typed.setCustomValidity('');
    onSubmit('time', () => {
      const text = typed.value.trim();
      const time = parseTime(text, axis.now());
      if (['', 'now'].includes(text) || !Number.isNaN(time)) return this.jump(Number.isNaN(time) ? null : time);
      typed.setCustomValidity(`'${text}' is no time. Try 03:12, 2026-12-31 03:12:45, or an age such as 90m.`);
      typed.reportValidity();
    });
  }

  /** The moment that is wanted, which may be ahead of the one that is shown. NaN is the present. */
  time() {
    const { at } = this.address.view;
    return at === null ? NaN : Number(at) || this.shownTime;
  }

  /** @param {number | null} time */
  jump(time) {
    this.pause();
    this.hasSlid = false;
    this.address.go({ at: asAt(time) });
  }

  slide() {
    const { since, until } = this.held || this.axis.period();
    const share = Number(this.slider.value) / SLIDER_STEPS;
    const at = asAt(share === 1 && this.axis.end === null ? null : since + share * (until - since));
    this.pause();
    if (this.hasSlid) this.address.amend({ at });
    else this.address.go({ at });
    this.hasSlid = true;
  }

  /** @param {(from: number) => Promise<number | null>} find */
  step(find) {
    this.pause();
    this.steps.run(async () => {
      const { at } = this.address.view;
      const time = await find(this.time() || this.axis.now()).catch(() => NaN);
      if (!Number.isNaN(time) && at === this.address.view.at) this.jump(time);
    });
  }

  play() {
    this.jump(this.time() || this.axis.period().since);
    this.isPlaying = true;
    this.draw();
  }

  pause() {
    clearTimeout(this.nextFrame);
    Object.assign(this, { isPlaying: false, nextFrame: 0 });
    this.draw();
  }

  advance() {
    const { axis } = this;
    const { since, until } = axis.period();
    const from = this.time();
    // A fault that was shorter than a frame is still shown.
    const change = axis.report && axis.report.changes.find(time => time > from);
    const time = Math.min(
      from + Math.max((until - since) / FRAMES, FRAME_MS / 500),
      change ? axis.justAfter(change) : Infinity,
    );
    this.nextFrame = 0;
    this.isPlaying = time < axis.now();
    this.address.amend({ at: this.isPlaying ? asAt(time) : null });
  }

  /** @type {(at: Moment['at'], time: number, stretch: Period | undefined) => void} */
  noteShown(at, time, stretch) {
    Object.assign(this, { shownAt: at, shownTime: time, stretch });
    this.draw();
  }

  draw() {
    const { axis, slider } = this;
    const { at } = this.address.view;
    // The next frame waits for this one, however slow the daemon is.
    if (this.isPlaying && !this.nextFrame && this.shownAt === at)
      this.nextFrame = setTimeout(() => this.advance(), FRAME_MS);
    const isKept = axis.isKept();
    byId('controls').hidden = byId('track').hidden = !isKept;
    const problem = axis.report && (axis.report.problem || 'nothing has been recorded yet');
    render(byId('no-history'), !isKept && problem && `The past cannot be shown: ${problem}.`);
    if (!isKept) return;
    render(byId('play'), this.isPlaying ? 'Pause' : 'Play');
    byId('live').setAttribute('aria-pressed', String(at === null));
    byId('next').toggleAttribute('disabled', at === null);
    if (!this.held) axis.include(this.time());
    const period = this.held || axis.period();
    const time = this.time() || period.until;
    if (!this.held) slider.value = String((SLIDER_STEPS * (time - period.since)) / (period.until - period.since));
    slider.setAttribute('aria-valuetext', at === null ? 'now' : dateText(time));
    render(byId('marks'), ...this.marksIn(period));
  }

  /** @type {(period: Period) => Child[]} */
  marksIn(period) {
    const { axis, stretch } = this;
    const width = byId('track').clientWidth;
    const scale = timeScale(period, INSET, width - INSET);
    /** @type {(time: number) => number} */
    const x = time => Math.round(scale(new Date(Math.min(time, period.until) * 1000)));
    /** @type {(mark: Mark) => number} */
    const rank = ({ kind, level }) => (level === 'error' || FAULT_KINDS.includes(kind) ? 1 : 0);
    const marks = (axis.report ? axis.report.marks : [])
      .filter(mark => NOTABLE_KINDS.includes(mark.kind) && mark.time >= period.since && mark.time <= period.until)
      .sort((a, b) => rank(a) - rank(b))
      .map(mark => {
        const kind = !rank(mark) ? 'news' : mark.kind === 'link_errors' ? 'errors' : 'fault';
        const height = kind === 'fault' ? 14 : 9;
        const box = { class: kind, x: x(mark.time) - 2, y: 15 - height, width: 4, height, rx: 1 };
        const count = mark.count > 1 ? ` ×${mark.count}` : '';
        const title = `${dateText(mark.time)}: ${mark.kind.replace(/_/g, ' ')}${count}`;
        const made = drawing('rect', { ...box, 'data-key': `${mark.kind} ${mark.time}` }, drawing('title', {}, title));
        return Object.assign(made, { onclick: () => this.jump(axis.justAfter(mark.time)) });
      });
    const ticks = axisBottom(scale).ticks(width / 130);
    /** @type {(name: string, title: string, part: Period) => SVGElement} */
    const band = (name, title, { since, until }) => {
      const box = { class: name, x: x(since), width: Math.max(x(until) - x(since), 0), height: 28 };
      return drawing('rect', box, drawing('title', {}, title));
    };
    const runs = (axis.report && axis.report.recordings) || [];
    return [
      stretch && band('stretch', 'The job ran', stretch),
      ...runs.slice(1).map(({ since }, i) => band('gap', 'weftd did not run', { since: runs[i].until, until: since })),
      axisAt(ticks.tickFormat(tickText).tickSize(3), 0, 27),
      ...marks,
    ];
  }
}
