// Joins the URL, the source, the map and the panels.
import { Address } from './address.js';
import { colouringFor } from './colouring.js';
import { NoAnswer, daemon } from './daemon.js';
import { button, byId, element, keyed } from './dom.js';
import { Fabric } from './fabric.js';
import { faultsOf } from './faults.js';
import { Follower } from './follower.js';
import { fillForms, listenToForms, topicOf } from './forms.js';
import { showFigures, showMode, showState } from './header.js';
import { Inquiry } from './inquiry.js';
import { showAttention, showList } from './lists.js';
import { NO_MOMENT, fetchMoment, timeOf } from './moment.js';
import { Picture } from './picture.js';
import { Recording } from './recording.js';
import { render } from './render.js';
import { Scene } from './scene.js';
import { questionsOn, subjectOf } from './subjects.js';
import { TimeAxis } from './time_axis.js';
import { Timeline } from './timeline.js';
import { Viewport } from './viewport.js';

/** Another moment waits this long for the open panel, so that both change together. */
const PANEL_WAIT_MS = 500;
/** A moment that is this many seconds old has been recorded in full, and need not be fetched again. */
const RECORDING_LAG = 10;

class Page {
  constructor() {
    const recorded = document.getElementById('recording');
    /** @type {Source} */
    this.source = recorded ? new Recording(JSON.parse(recorded.textContent || '')) : daemon;
    this.address = new Address(isFromOutside => this.noteView(isFromOutside));
    this.axis = new TimeAxis(this.source, () => this.noteAxis());
    this.timeline = new Timeline(this.axis, this.address);
    this.inquiry = new Inquiry(this.source, () => this.show());
    this.follower = new Follower(
      this.source,
      source => this.refresh(source),
      () => this.showAges(),
    );
    this.viewport = new Viewport(target => this.address.go({ topic: target && topicOf(target) }));
    this.moment = NO_MOMENT;
    this.fabric = new Fabric();
    this.faults = faultsOf(this.fabric);
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {Subject | null} */
    this.subject = null;
    /** The answers and rows that the subject and the picture were made of. */
    this.madeOf = /** @type {unknown[]} */ ([]);
    this.hadHistory = false;
    this.isChangingMoment = false;
    /** @type {View | null} One of the past that is shown, and will not change. */
    this.finalView = null;
  }

  start() {
    byId('timeline').hidden = !this.source.isLive;
    listenToForms(this.address, () => this.context(), this.viewport);
    new ResizeObserver(() => {
      this.layOut();
      this.show();
    }).observe(byId('stage'));
    setInterval(() => this.showAges(), 1000);
    this.noteView(true);
  }

  /**
   * @param {Moment} moment
   * @returns {Context}
   */
  context(moment = this.moment) {
    const { axis, address, scene } = this;
    const until = timeOf(moment);
    return {
      fabric: this.fabric,
      moment,
      isLive: this.source.isLive,
      hasHistory: axis.isKept(),
      period: { since: Math.min(Math.max(until - axis.span, axis.first()), until - 1), until },
      open: topic => address.go({ topic }),
      closeInOn: topic => this.closeInOn(topic),
      visit: time => this.timeline.jump(axis.justAfter(time)),
      drawnWith: link => (scene ? scene.strandOf(link) : [link]),
    };
  }

  /** @param {boolean} isFromOutside Back, or a URL that was typed. */
  noteView(isFromOutside) {
    if (isFromOutside) {
      this.timeline.pause();
      fillForms(this.address.view.topic);
    }
    this.show();
    if (this.address.view.at === this.moment.at) this.inquire(this.moment);
    this.follower.wake();
  }

  noteAxis() {
    this.timeline.draw();
    if (this.hadHistory === this.axis.isKept()) return;
    this.hadHistory = this.axis.isKept();
    this.finalView = null;
    this.noteView(false);
  }

  /** @param {Moment} moment */
  inquire(moment) {
    const { topic } = this.address.view;
    return this.inquiry.ask(topic, moment, topic ? questionsOn(topic, this.context(moment)) : {});
  }

  /** @returns {Fields | null} */
  jobFields() {
    const { axis } = this;
    if (!this.source.isLive || this.address.view.list !== 'jobs') return null;
    const time = this.timeline.time() || axis.now();
    return axis.isKept() ? { since: Math.min(axis.period().since, time - 1), until: this.address.view.at } : {};
  }

  /** @type {(source: Source) => Promise<void>} */
  async refresh(source) {
    const { view } = this.address;
    if (view === this.finalView) {
      this.inquire(this.moment);
      this.axis.refresh('');
      return;
    }
    const last = this.moment;
    /** @type {Moment} */
    let moment;
    try {
      moment = await fetchMoment(source, view.at, last, this.jobFields());
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      return this.follower.noteSilence();
    }
    const isOther = moment.at !== last.at;
    if (isOther) {
      this.isChangingMoment = true;
      await Promise.race([this.inquire(moment), new Promise(done => setTimeout(done, PANEL_WAIT_MS))]);
      this.isChangingMoment = false;
    }
    this.follower.isSilent = false;
    this.finalView = view.at !== null && timeOf(moment) < this.axis.now() - RECORDING_LAG ? view : null;
    this.take(moment);
    this.show();
    this.inquire(moment);
    if (source.isLive) this.axis.refresh(JSON.stringify(moment.cursor));
  }

  /** @param {Moment} moment */
  take(moment) {
    const last = this.moment;
    this.moment = moment;
    if ((moment.map && moment.map.links) === (last.map && last.map.links)) return;
    const hasOtherParts = this.fabric.update(moment.map || {});
    this.faults = faultsOf(this.fabric);
    if (hasOtherParts || moment.shape !== last.shape) this.layOut();
  }

  layOut() {
    const { shape } = this.moment;
    this.scene = shape && this.fabric.devices.size > 0 ? new Scene(this.fabric, shape, this.viewport.size()) : null;
    render(byId('shape'), this.scene && this.scene.layout.title);
  }

  show() {
    if (this.isChangingMoment) return;
    const context = this.context();
    showFigures(this.faults, context);
    showAttention(this.faults, context);
    showList(this.address.view.list, context);
    this.showSubject(context);
    this.showAges();
  }

  showAges() {
    const { moment, subject } = this;
    showState(this.faults, this.context(), this.follower.isSilent);
    this.timeline.noteShown(moment.at, timeOf(moment), subject ? subject.period : undefined);
  }

  /** @param {Context} context */
  showSubject(context) {
    const { topic, mode: wanted } = this.address.view;
    const { map, refusal } = this.moment;
    const answers = this.inquiry.answersOn(topic, this.moment);
    const key = JSON.stringify(topic);
    const parts = [key, wanted, map && map.links, refusal, this.scene, context.hasHistory, ...Object.values(answers)];
    if (parts.length === this.madeOf.length && parts.every((each, i) => each === this.madeOf[i])) return;
    if (key !== this.madeOf[0]) byId('details').scrollTop = 0;
    this.madeOf = parts;
    const subject = topic && subjectOf(topic, answers, context);
    this.subject = subject;
    const close = button(() => this.address.go({ topic: null }), 'Close');
    const title = subject && element('h2', '', element('span', '', subject.title), close);
    render(byId('details'), subject && keyed(key, element('div', '', title, ...subject.body)));

    const offered = ['state', ...(map && map.has_counters ? ['load', 'errors'] : [])];
    if (map && map.routing) offered.push('routes');
    const mode = offered.includes(wanted) ? wanted : 'state';
    const colouring = colouringFor(mode, this.fabric.links);
    const focus = subject && subject.focus;
    showMode(mode, offered, colouring, focus);
    this.viewport.show(this.scene && new Picture(this.scene, colouring, focus));
  }

  /** @param {Topic} topic */
  closeInOn(topic) {
    this.address.go({ topic });
    const device = this.fabric.devices.get(topic.node);
    const tile = device && this.scene && this.scene.layout.tiles.get(this.scene.homesOf(device)[0]);
    if (tile) this.viewport.closeInOn(tile);
    else this.viewport.showAll();
  }
}

new Page().start();
