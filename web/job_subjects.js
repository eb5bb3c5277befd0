// A job that Weft has been told of, and a list of hosts that might be one.
import { greatest, groupBy } from './collections.js';
import { COLOURS } from './colouring.js';
import { button, counted, element, keyed, numeral } from './dom.js';
import { isHost, linkKey } from './fabric.js';
import { timeOf } from './moment.js';
import { bytesText, rounded } from './plot.js';
import { colourOf, facts, jobRow, linkRow, list, note, part, row, runText, timeButton } from './rows.js';
import { lengthText, timeText } from './times.js';

/** @type {(topic: Topic, context: Context) => Record<string, Fields>} */
export const jobQuestions = ({ job, started }, { moment }) => ({
  job: { id: job, started: started || null, at: moment.at },
});

/** @type {(link: Link) => string} A job has no colours of its own, so that each colour means one thing. */
const colourInJob = link => (colourOf(link) === COLOURS.cable ? COLOURS.focus : colourOf(link));

/** @type {(amounts: Map<Link, number>, devices: Device[], dead?: Device[]) => Focus} */
function focusOnJob(amounts, devices, dead = []) {
  const most = greatest([...amounts.values()]);
  const links = new Map([...amounts].map(([link, amount]) => [link, most > 0 ? amount / most : 1]));
  return { devices: new Set(devices), links, dead, meaning: 'the job' };
}

/** @type {(report: ContentionReport, context: Context) => Subject} */
export function aboutHosts(report, context) {
  /** @type {Map<Link, number>} In the busier direction, which comes first. */
  const flows = new Map();
  for (const { from, flows: count } of report.links) {
    const link = context.fabric.linkAt(from);
    if (link && !flows.has(link)) flows.set(link, count);
  }
  return {
    title: `A job on ${counted(report.hosts.length, 'port')}`,
    body: [
      note(`Its all-to-all traffic uses ${counted(flows.size, 'cable')} between switches.`),
      report.model && note(`The flows are a model of ${report.model}.`),
      list([...flows], ([link, count]) => linkRow(link, context, counted(count, 'flow'), colourInJob(link))),
    ],
    focus: focusOnJob(
      flows,
      report.hosts.flatMap(host => context.fabric.byPortGuid.get(host.guid) || []),
    ),
  };
}

/** @type {(job: JobReport, fabric: import('./fabric.js').Fabric) => Map<JobHost, Device[]>} */
function adaptersOf(job, fabric) {
  /** @type {(name: string) => string} */
  const hostOf = name => name.toLowerCase().split(/[ .]/)[0];
  // The port GUIDs of a missing adapter are not known here.
  const missing = groupBy(
    [...fabric.devices.values()].filter(device => device.absent && isHost(device)),
    device => hostOf(device.name),
  );
  return new Map(
    job.hosts.map(host => {
      const found = host.ports.flatMap(
        port => fabric.devices.get(port.node_guid || '') || fabric.byPortGuid.get(port.guid) || [],
      );
      const lost = found.length < Math.max(host.ports.length, 1) ? missing.get(hostOf(host.name)) || [] : [];
      return [host, [...new Set([...found, ...lost])]];
    }),
  );
}

/** @type {(time: number, text: string, ends: End[], context: Context) => HTMLElement} */
function incidentRow(time, text, [end], context) {
  const link = end && context.fabric.linkAt(end);
  /** @type {Topic | undefined} */
  const topic = link ? { link: linkKey(link) } : end && { node: end.guid };
  const shown = topic ? button(() => context.open(topic), text) : element('span', '', text);
  return keyed(`${time} ${end && end.guid} ${end && end.port}`, element('li', '', timeButton(time, context), shown));
}

/** @type {(job: JobReport, context: Context) => HTMLElement} */
function incidentsOf({ faults, errors }, context) {
  const incidents = [
    ...faults.map(({ time, until, text, ends }) => ({
      time,
      text: text + (until ? `, until ${timeText(until)}` : ''),
      ends,
    })),
    ...errors.map(({ name, text, from, since, until }) => ({
      time: since,
      text: `${name}: ${text}, until ${timeText(until)}`,
      ends: [from],
    })),
  ].sort((a, b) => a.time - b.time);
  const rows = list(incidents, ({ time, text, ends }) => incidentRow(time, text, ends, context));
  rows.className = 'events faults';
  return part('Faults that met it', incidents.length > 0 ? rows : note('None is recorded.'));
}

/** @type {(job: JobReport, context: Context) => HTMLElement} */
function factsOf({ started, ended, hostlist, route, routes, traffic }, context) {
  const collisions = routes && `${numeral(routes.collisions)} flows collide, ${numeral(routes.collisions_before)} did`;
  const outcome = routes && (routes.refusal || `${counted(routes.moved, 'route')} moved; ${collisions}`);
  return facts([
    ['Started', timeButton(started, context)],
    ['Ended', ended === null ? 'still running' : timeButton(ended, context)],
    ['Ran for', ended !== null && lengthText(ended - started)],
    ['Hosts', hostlist],
    ['Routed for', route !== 'none' && [route, outcome].filter(Boolean).join(': ')],
    ['Traffic', traffic && `${bytesText(traffic.sent_bytes)} sent, ${bytesText(traffic.received_bytes)} received`],
    ['XmitWait', traffic && `${rounded(traffic.host_wait)} at hosts, ${rounded(traffic.switch_wait)} at switches`],
  ]);
}

/** @type {(job: JobReport, context: Context) => Subject} */
export function aboutJob(job, context) {
  const adapters = adaptersOf(job, context.fabric);
  const ailing = [...adapters].filter(([host]) => host.state !== 'up');
  const words = { up: 'up', dead: 'dead', degraded: 'a port is down', unknown: 'never seen' };
  /** @type {(entry: [JobHost, Device[]]) => HTMLElement} */
  const hostRow = ([{ name, state }, devices]) => {
    const device = devices.find(each => each.absent) || devices[0];
    const remark = words[state] + (job.ended === null || state === 'unknown' ? '' : ' when the job ended');
    return row(name, COLOURS.down, name, remark, () => context.open(device ? { node: device.guid } : { find: name }));
  };
  /** @type {Map<Link, number>} In the busier direction. */
  const sent = new Map();
  for (const { from, is_trunk, in_use, sent_bytes } of job.links) {
    const link = context.fabric.linkAt(from);
    if (link && is_trunk && in_use) sent.set(link, greatest(sent_bytes || []));
  }
  const devices = [...adapters.values()].flat();
  const busiest = [...sent].sort(([, a], [, b]) => b - a);
  const otherRuns = list(job.other_runs, run => jobRow({ ...run, id: job.id }, runText({ ...run, id: '' }), context));
  return {
    title: `Job ${job.id}`,
    body: [
      factsOf(job, context),
      ailing.length > 0 && part('Hosts in trouble', list(ailing, hostRow)),
      incidentsOf(job, context),
      job.other_runs.length > 0 && part('Other runs with this ID', otherRuns),
      part(
        'Cables between switches',
        ...job.notes.map(text => note(text)),
        note(`Its hosts' routes use ${counted(sent.size, 'cable')}.`),
        list(busiest, ([link, bytes]) => linkRow(link, context, bytes ? bytesText(bytes) : '', colourInJob(link))),
      ),
    ],
    focus: focusOnJob(
      sent,
      devices,
      devices.filter(device => device.absent),
    ),
    period: { since: job.started, until: job.ended || (context.moment.at ? timeOf(context.moment) : Infinity) },
  };
}
