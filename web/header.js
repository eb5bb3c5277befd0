// The state of the manager, its figures, and how old they are.
import { sum } from './collections.js';
import { COLOURS } from './colouring.js';
import { byId, element, keyed, numeral, swatch } from './dom.js';
import { isHost } from './fabric.js';
import { timeOf } from './moment.js';
import { render } from './render.js';
import { dateText, lengthText } from './times.js';

/** @type {(name: string, value: Child, mood?: string, title?: string) => HTMLElement} */
const figure = (name, value, mood = '', title = '') =>
  keyed(name, Object.assign(element('div', '', element('dt', '', name), element('dd', mood, value)), { title }));

/** @type {(routing: NonNullable<MapReport['routing']>) => HTMLElement} In the words of `weftctl status`. */
function proofFigure({ credit_loop: loop, management_routes_safe: isSafe }) {
  if (loop) return figure('Proof', 'credit loop', 'bad', loop);
  if (isSafe) return figure('Proof', 'no credit loop', 'good');
  const caveat = element('small', '', 'routes to switches may form one');
  return figure('Proof', element('span', '', 'no credit loop between hosts', caveat), 'qualified');
}

/** @type {(faults: Faults, context: Context) => void} */
export function showFigures(faults, { fabric, moment: { map } }) {
  if (!map || !map.nodes) return render(byId('figures'));
  const present = [...fabric.devices.values()].filter(device => !device.absent);
  const virtualPorts = sum(present.map(device => device.virtualPorts.length));
  render(
    byId('figures'),
    figure('Switches', numeral(present.filter(device => device.kind === 'switch').length)),
    figure('Host adapters', numeral(present.filter(isHost).length)),
    virtualPorts > 0 && figure('Virtual ports', numeral(virtualPorts)),
    figure('Links', numeral([...fabric.links].filter(link => link.state !== 'down').length)),
    figure('Links to look at', numeral(faults.links.length), faults.links.length > 0 ? 'warning' : ''),
    faults.missing > 0 && figure('Missing', numeral(faults.missing), 'bad'),
    faults.flapping > 0 && figure('Flapping', numeral(faults.flapping), 'warning'),
    map.routing && figure('Engine', map.routing.engine, '', map.routing.explanation),
    map.routing && proofFigure(map.routing),
  );
}

/** @type {(faults: Faults, context: Context) => [text: string, mood: string]} */
function stateOf(faults, { isLive, moment: { map, refusal } }) {
  if (!map) return refusal ? ['Not known', 'bad'] : ['Loading', ''];
  if (map.in_gap) return ['weftd was not running', 'bad'];
  const isWell = faults.devices.length + faults.links.length + map.problems.length === 0;
  if (!isLive) return [map.summary, !map.subnet_up ? 'bad' : isWell ? 'good' : 'warning'];
  if (!map.master) {
    const text = map.summary.replace(/[,:].*/, '').replace(/^./, letter => letter.toUpperCase());
    return [text, map.state === 'standby' && isWell ? '' : 'warning'];
  }
  if (!map.subnet_up) return ['Master, subnet not up', 'bad'];
  return isWell ? ['Master, subnet up', 'good'] : ['Master, subnet up, with faults', 'warning'];
}

/** @type {(context: Context, sinceAnswer: number) => string} */
function ageOf({ isLive, moment }, sinceAnswer) {
  const { map, at } = moment;
  if (!isLive || !map) return '';
  /** @type {(time: number) => string} */
  const since = time =>
    at ? `${lengthText(timeOf(moment) - time)} before` : `${lengthText(map.time - time + sinceAnswer)} ago`;
  /** @type {(what: string, time: number | null) => string | false} */
  const age = (what, time) => time !== null && `${what} ${since(time)}`;
  return [age('swept', map.swept), age('counters', map.counted)].filter(Boolean).join(', ');
}

/** @type {(faults: Faults, context: Context, isSilent: boolean) => void} Called every second, since it tells ages. */
export function showState(faults, context, isSilent) {
  const { at, map, received, refusal } = context.moment;
  const sinceAnswer = (Date.now() - received) / 1000;
  const [text, mood] = isSilent ? ['weftd does not answer', 'bad'] : stateOf(faults, context);
  byId('state').className = mood;
  render(byId('state'), text);
  const silence = isSilent && map && !at && `last answer ${lengthText(sinceAnswer)} ago`;
  render(byId('age'), silence || ageOf(context, sinceAnswer));
  const date = map ? dateText(timeOf(context.moment)) : '';
  render(byId('when'), at ? refusal || date : '');
  document.title = `Weft${at ? ` at ${date || at}` : ''}: ${text}`;
  document.body.classList.toggle('stale', isSilent || Boolean(map && map.in_gap));
  document.body.classList.toggle('past', at !== null);
}

/** @type {(mode: string, offered: string[], colouring: Colouring, focus: Focus | null) => void} */
export function showMode(mode, offered, colouring, focus) {
  for (const choice of byId('modes').querySelectorAll('button')) {
    const own = choice.dataset.mode || '';
    choice.setAttribute('aria-pressed', String(own === mode));
    choice.disabled = !offered.includes(own);
    choice.title = choice.disabled ? `This needs a master${own === 'routes' ? '' : ' with perfmgr on'}` : '';
  }
  const legend = focus ? [...colouring.legend, [COLOURS.focus, focus.meaning]] : colouring.legend;
  render(byId('legend'), ...legend.map(([colour, meaning]) => element('span', '', swatch(colour), meaning)));
}
