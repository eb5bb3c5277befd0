// Times are seconds since 1970, and are shown and typed in the browser's zone.
import { timeFormat } from 'd3-time-format';
import { sum } from './collections.js';

/** @type {Record<string, number>} */
const UNITS = { w: 604800, d: 86400, h: 3600, m: 60, s: 1 };

/** @type {(pattern: string) => (time: number) => string} */
const format = pattern => time => timeFormat(pattern)(new Date(time * 1000));

export const dateText = format('%Y-%m-%d %H:%M:%S');
const dayText = format('%Y-%m-%d');

/** @type {(time: number) => string} With its date, unless that is today's. */
export const timeText = time => (dayText(time) === dayText(Date.now() / 1000) ? format('%H:%M:%S') : dateText)(time);

/** @type {(date: Date) => string} For an axis. */
export const tickText = date =>
  timeFormat(date.getSeconds() ? '%H:%M:%S' : date.getHours() + date.getMinutes() ? '%H:%M' : '%e %b')(date);

/** @type {(seconds: number) => string} */
export function lengthText(seconds) {
  const whole = Math.max(Math.floor(seconds), 0);
  if (whole < 120) return `${whole} s`;
  if (whole < 7200) return `${Math.floor(whole / 60)} min`;
  return whole < 2 * UNITS.d ? `${Math.floor(whole / UNITS.h)} h` : `${Math.floor(whole / UNITS.d)} days`;
}

/**
 * @param {string} text An age such as 1h30m, a time of day, a date, both, or seconds since 1970.
 * @param {number} now
 * @returns {number} NaN for any other text. A clock's second stands for its end, and so takes in its events.
 */
export function parseTime(text, now) {
  if (/^\d{9,}(\.\d+)?$/.test(text)) return Number(text);
  if (/^(\d+[wdhms])+$/.test(text))
    return now - sum((text.match(/\d+./g) || []).map(part => parseInt(part) * UNITS[part.slice(-1)]));
  const [, day, hours = '0', minutes = '00', seconds] =
    /^(\d{4}-\d\d-\d\d)?[ T]?(?:(\d\d?):(\d\d)(?::(\d\d))?)?$/.exec(text) || [];
  if (!day && !/^\d\d?:\d\d(:\d\d)?$/.test(text)) return NaN;
  const date = new Date(`${day || dayText(now)}T${hours.padStart(2, '0')}:${minutes}:${seconds || '00'}`);
  // The browser would take the 30th of February for a day in March.
  if (day && dayText(date.getTime() / 1000) !== day) return NaN;
  if (!day && date.getTime() > now * 1000) date.setDate(date.getDate() - 1);
  return date.getTime() / 1000 + (seconds ? 0.999 : 0);
}
