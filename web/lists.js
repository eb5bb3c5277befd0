// The lists of the side panel: what needs attention, the events, the jobs and the busiest links.
import { COLOURS, heat } from './colouring.js';
import { byId, counted, element } from './dom.js';
import { timeOf } from './moment.js';
import { render } from './render.js';
import { awaited, deviceRow, eventList, jobRow, linkList, linkRow, list, note, runText } from './rows.js';
import { withoutRoutes } from './subjects.js';

const MOST_BUSY = 20;

/** @type {(faults: Faults, context: Context) => void} */
export function showAttention({ devices, links }, context) {
  const { map, refusal } = context.moment;
  const heading = element('h2', '', 'Needs attention');
  if (!map) return render(byId('attention'), heading, note(refusal ? 'Not known.' : 'Loading…'));
  const isStandby = map.state === 'standby';
  const problems = map.subnet_up || isStandby ? map.problems : [map.summary, ...map.problems];
  render(
    byId('attention'),
    heading,
    list(devices, device => deviceRow(device, context)),
    linkList(links, context),
    element('div', '', ...problems.map(problem => element('p', 'warning', problem))),
    devices.length + links.length + problems.length === 0 && note('Nothing.'),
    isStandby && note(withoutRoutes(map)),
  );
}

/** @type {(context: Context) => Child[]} */
function busiest(context) {
  const { map } = context.moment;
  if (!map) return [];
  if (!map.routing) return [note(withoutRoutes(map))];
  /** @type {(link: Link) => number} */
  const weigh = link => (map.has_counters ? Math.max(...link.loads) : link.routes);
  const links = [...context.fabric.links]
    .filter(weigh)
    .sort((a, b) => weigh(b) - weigh(a))
    .slice(0, MOST_BUSY);
  if (!map.has_counters)
    return [
      note('No counters have been read, which needs perfmgr. These links have the most routes.'),
      list(links, link => linkRow(link, context, counted(link.routes, 'host pair'))),
    ];
  /** @type {(link: Link) => string} */
  const loadText = ({ a, b, loads, rate }) =>
    `${Math.max(...loads)}% of ${rate} from ${(loads[0] >= loads[1] ? a : b).label}, ${Math.min(...loads)}% back`;
  return [
    note(links.length > 0 ? 'In the last round of counters.' : 'No link carried 1% of its rate in the last round.'),
    list(links, link => linkRow(link, context, loadText(link), heat(weigh(link) / 100))),
  ];
}

/** @type {(report: JobsReport, context: Context) => Child[]} Those that run come first, and then the latest. */
function jobs(report, context) {
  const time = timeOf(context.moment);
  const runs = report.jobs
    .map(job => (job.ended !== null && job.ended > time ? { ...job, ended: null } : job))
    .sort((a, b) => Number(b.ended === null) - Number(a.ended === null) || b.started - a.started);
  /** @type {(job: JobSummary) => HTMLElement} */
  const rowOf = job => {
    const dead = job.dead_hosts.length;
    const remark = [counted(job.host_count, 'host'), runText(job), dead > 0 && `${counted(dead, 'host')} dead`];
    const colour = dead > 0 ? COLOURS.down : job.ended === null ? COLOURS.focus : COLOURS.quiet;
    return jobRow(job, remark.filter(Boolean).join(', '), context, colour);
  };
  return [
    runs.length > 0 ? list(runs, rowOf) : note('No job has run in the period of the slider.'),
    ...report.notes.map(text => note(text)),
  ];
}

/** @type {(wanted: string, context: Context) => void} A file has only the busiest links and the form for a job. */
export function showList(wanted, context) {
  const { moment, isLive } = context;
  const name = ['jobs', 'busiest'].includes(wanted) ? wanted : isLive ? 'events' : 'jobs';
  for (const tab of byId('tabs').querySelectorAll('button')) {
    tab.setAttribute('aria-pressed', String(tab.dataset.list === name));
    tab.hidden = tab.dataset.list === 'events' && !isLive;
  }
  byId('job').hidden = name !== 'jobs';
  byId('job-id').hidden = name !== 'jobs' || !isLive;
  render(byId('events'), name === 'events' && eventList(moment.events, context));
  render(byId('busiest'), ...(name === 'busiest' ? busiest(context) : []));
  const hasJobs = name === 'jobs' && isLive && !moment.refusal;
  render(byId('jobs'), ...(hasJobs ? awaited(moment.jobs || undefined, report => jobs(report, context)) : []));
}
