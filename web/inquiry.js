// Asks what the open panel needs. Its answers may be slow, so the map does not wait for them.
import { Lane } from './lane.js';

/** While the fabric does not change, the daemon spends at most this share of its time on one panel. */
const IDLE_SHARE = 0.05;

/** @type {(topic: Topic | null, moment: Moment) => string} */
const keyOf = (topic, moment) => JSON.stringify([topic, moment.at]);

export class Inquiry {
  /**
   * @param {Source} source
   * @param {() => void} onAnswer
   */
  constructor(source, onAnswer) {
    this.source = source;
    this.onAnswer = onAnswer;
    this.lane = new Lane();
    this.last = { key: '', version: '', answers: /** @type {Answers} */ ({}), ended: 0, took: 0 };
  }

  /** @type {(topic: Topic | null, moment: Moment) => Answers} Empty until those for just this have come. */
  answersOn(topic, moment) {
    return this.last.key === keyOf(topic, moment) ? this.last.answers : {};
  }

  /** @type {(topic: Topic | null, moment: Moment, questions: Record<string, Fields>) => Promise<void>} */
  ask(topic, moment, questions) {
    const [key, version] = [keyOf(topic, moment), moment.map ? moment.map.version : ''];
    return this.lane.run(async () => {
      const { last } = this;
      const started = performance.now();
      const rest = version === last.version ? last.took / IDLE_SHARE : 0;
      const isWhole = Object.keys(questions).every(report => report in last.answers);
      const hasFailed = Object.values(last.answers).some(answer => answer instanceof Error);
      const isFinal = moment.at !== null && version === last.version && !hasFailed;
      if (key === last.key && isWhole && (isFinal || started < last.ended + rest)) return;
      /** @type {Answers} */
      const answers = {};
      for (const [report, fields] of Object.entries(questions))
        answers[report] = await this.source.ask(report, fields).catch(error => error);
      this.last = { key, version, answers, ended: performance.now(), took: performance.now() - started };
      this.onAnswer();
    });
  }
}
