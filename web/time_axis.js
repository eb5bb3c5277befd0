// The stretch of the history that the slider covers, and what happened in it.
import { Lane } from './lane.js';

const RELOAD_MS = 10000;
/** An event is logged a little before the state that it led to is recorded. */
const SETTLING = 0.5;

export const FAULT_KINDS = [
  'link_down',
  'link_errors',
  'hardware_missing',
  'device_fault',
  'port_disabled',
  'subnet_failed',
  'routing_failed',
];
/** The events that have a mark, and at which a step stops. */
export const NOTABLE_KINDS = [
  ...FAULT_KINDS,
  'link_up',
  'link_congested',
  'hardware_returned',
  'hardware_replaced',
  'drift',
  'routing_problem',
  'order',
  'order_failed',
  'job',
  'daemon',
  'sm_state',
];

export class TimeAxis {
  /**
   * @param {Source} source
   * @param {() => void} onChange
   */
  constructor(source, onChange) {
    this.source = source;
    this.onChange = onChange;
    this.lane = new Lane();
    /** @type {HistoryReport | null} */
    this.report = null;
    this.received = 0;
    /** What the report was asked for. */
    this.asked = '';
    /** The most that the slider covers, in seconds. */
    this.span = 86400;
    /** @type {number | null} Where the slider ends, or null for now. */
    this.end = null;
  }

  isKept() {
    return this.report !== null && this.report.kept && this.report.first !== null;
  }

  /** By the daemon's clock. */
  now() {
    return this.report ? this.report.now + (Date.now() - this.received) / 1000 : Date.now() / 1000;
  }

  first() {
    return (this.report && this.report.first) || this.now();
  }

  /** @returns {Period} */
  period() {
    const until = this.end || this.now();
    return { since: Math.min(Math.max(until - this.span, this.first()), until - 1), until };
  }

  /** @param {number} time It is brought into the period. NaN is the present. */
  include(time) {
    if (!(time < this.now() - this.span)) this.end = null;
    else if (this.end === null || time > this.end || time < this.end - this.span) this.end = time + this.span / 2;
  }

  /** @param {string} news Any text that changes when there are new events. */
  refresh(news) {
    return this.lane.run(async () => {
      const asked = `${news} ${this.span} ${this.end}`;
      if (asked === this.asked && this.isKept() && Date.now() < this.received + RELOAD_MS) return;
      /** @type {Fields} */
      const fields = this.isKept() ? { since: this.period().since, until: this.end } : { slices: 1 };
      const report = await this.source.ask('history', fields).catch(() => null);
      if (!report) return;
      Object.assign(this, { report, received: Date.now(), asked: this.isKept() ? asked : '' });
      this.onChange();
      if (!this.asked && this.isKept()) this.refresh(news);
    });
  }

  /** @type {(time: number) => number} The moment that shows what came of an event. */
  justAfter(time) {
    return Math.max(Math.min(time + SETTLING, this.now()), time, this.first());
  }

  /** @type {(time: number) => Promise<number | null>} The moment of the next event or change, if there is one. */
  async next(time) {
    /** @type {HistoryReport} */
    const { marks, changes } = await this.source.ask('history', { since: time + 0.001 });
    const events = marks.filter(mark => NOTABLE_KINDS.includes(mark.kind)).map(mark => mark.time);
    const first = Math.min(...events, ...changes.slice(0, 1));
    return first === Infinity ? null : this.justAfter(first);
  }

  /** @type {(time: number) => Promise<number>} */
  async previous(time) {
    const until = time - SETTLING - 0.002;
    /** @type {EventsReport} */
    const { events } = await this.source.ask('events', { until, kind: NOTABLE_KINDS.join(), most: 1 });
    return events.length > 0 ? this.justAfter(events[0].time) : this.first();
  }
}
