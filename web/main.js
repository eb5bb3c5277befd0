// Follows the source, and joins the map to the panels.
import { colouringFor } from './colouring.js';
import { daemon } from './daemon.js';
import { byId, element, field } from './dom.js';
import { Fabric } from './fabric.js';
import { addEvents, showAttention, showDetails, showFigures, showMode, showState } from './panels.js';
import { Picture } from './picture.js';
import { Recording } from './recording.js';
import { Scene } from './scene.js';
import { aboutDevice, aboutJob, aboutLinks, aboutMatches, aboutRoute } from './subjects.js';
import { Viewport } from './viewport.js';

const POLL_MS = 2000;
const MODES = ['state', 'load', 'errors', 'routes'];

/** @typedef {import('./subjects.js').Subject} Subject */

class Page {
  constructor() {
    this.fabric = new Fabric();
    const recorded = document.getElementById('recording');
    /** @type {Source} */
    this.source = recorded ? new Recording(JSON.parse(recorded.textContent || ''), this.fabric) : daemon;
    this.viewport = new Viewport(target => (target ? this.open(target) : this.ask(null)));
    /** @type {ShapeReport | null} */
    this.shape = null;
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {(() => Subject | Promise<Subject>) | null} */
    this.question = null;
    /** @type {Focus | null} */
    this.focus = null;
    this.version = '';
    this.lastEvent = 0;
    this.hasCounters = false;
    /** @type {import('./subjects.js').Open} */
    this.open = target => {
      this.ask(() => (Array.isArray(target) ? aboutLinks(target, this.open) : aboutDevice(target, this.open)));
      byId('details').scrollTop = 0;
    };
    byId('log').hidden = !this.source.isLive;
  }

  listen() {
    const { fabric, source, open } = this;
    /** @type {(form: string, action: () => void) => void} */
    const onSubmit = (form, action) =>
      byId(form).addEventListener('submit', event => {
        event.preventDefault();
        action();
      });
    const search = field('search', 'text');
    search.oninput = () => {
      const text = search.value.trim();
      this.ask(
        text ? () => aboutMatches(fabric.search(text), device => this.goTo(/** @type {Device} */ (device))) : null,
      );
    };
    onSubmit('search', () =>
      fabric
        .search(search.value)
        .slice(0, 1)
        .forEach(device => this.goTo(device)),
    );
    onSubmit('route', () => {
      const [from, to] = ['from', 'to'].map(name => field('route', name).value.trim());
      this.viewport.showAll();
      this.ask(async () => aboutRoute(await source.path(from, to), fabric, open));
    });
    onSubmit('job', () => {
      const hosts = field('job', 'hosts').value.trim();
      this.viewport.showAll();
      this.ask(async () => aboutJob(await source.job(hosts), fabric, open));
    });
    for (const choice of byId('modes').querySelectorAll('button'))
      choice.onclick = () => {
        location.hash = choice.dataset.mode || '';
      };
    byId('fit').onclick = () => this.viewport.showAll();
    window.onhashchange = () => this.paint();
    window.onkeydown = event => {
      if (event.key === 'Escape') this.ask(null);
    };
    new ResizeObserver(() => this.layOut()).observe(byId('stage'));
  }

  async follow() {
    try {
      await this.refresh();
      const { events, last } = await this.source.events(this.lastEvent);
      addEvents(events, this.lastEvent === 0);
      this.lastEvent = last;
      document.body.classList.remove('stale');
    } catch (error) {
      showState(/** @type {Error} */ (error).message, 'bad');
      document.body.classList.add('stale');
      this.version = '';
      // The daemon may be restarting, and would then number its events anew.
      this.lastEvent = 0;
    }
    if (this.source.isLive) setTimeout(() => this.follow(), POLL_MS);
  }

  async refresh() {
    const { fabric, source } = this;
    const report = await source.map(this.version);
    this.hasCounters = report.has_counters;
    if (!source.isLive) showState(report.summary, report.subnet_up ? 'good' : 'bad');
    else if (report.master)
      showState(`Master, subnet ${report.subnet_up ? 'up' : 'not up'}`, report.subnet_up ? 'good' : 'bad');
    else showState(report.summary.replace(/[,:].*/, ''), 'warning');
    if (report.nodes && report.links) {
      const hasGrown = fabric.update(report.nodes, report.links);
      const { scene } = this;
      if (!scene || fabric.drawn().some(device => !scene.layout.tiles.has(device))) {
        this.shape = await source.shape();
        fabric.forgetAbsent();
        this.layOut();
      } else if (hasGrown) {
        this.layOut();
      }
      await this.ask(this.question);
    }
    if (report.nodes || !this.scene) {
      showFigures(report, fabric);
      showAttention(report, fabric, this.open);
    }
    this.version = report.version;
  }

  layOut() {
    if (!this.shape) return;
    this.scene = new Scene(this.fabric, this.shape, this.viewport.size());
    byId('shape').textContent = this.scene.layout.title;
    this.paint();
  }

  paint() {
    const wanted = location.hash.slice(1);
    const mode = MODES.includes(wanted) && (this.hasCounters || wanted === 'routes') ? wanted : 'state';
    const colouring = colouringFor(mode, this.fabric.links);
    showMode(mode, colouring, this.hasCounters);
    if (this.scene) this.viewport.show(new Picture(this.scene, colouring, this.focus));
  }

  /** @param {Page['question']} question */
  async ask(question) {
    this.question = question;
    /** @type {Subject | null} */
    let subject;
    try {
      subject = question && (await question());
    } catch (error) {
      subject = { title: 'No answer', body: [element('p', 'bad', /** @type {Error} */ (error).message)], focus: null };
    }
    if (question !== this.question) return;
    this.focus = subject && subject.focus;
    showDetails(subject, () => this.ask(null));
    this.paint();
  }

  /** @param {Device} device */
  goTo(device) {
    this.open(device);
    const tile = this.scene && this.scene.layout.tiles.get(this.scene.homesOf(device)[0]);
    if (tile) this.viewport.closeInOn(tile);
  }
}

const page = new Page();
page.listen();
page.follow();
