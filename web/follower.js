// Keeps fetching the moment that is wanted, and knows when the daemon has stopped answering.
import { Lane } from './lane.js';

const POLL_MS = 2000;
/** A frozen daemon refuses nothing, so this much silence counts as a failure. */
const SILENCE_MS = 3000;

export class Follower {
  /**
   * @param {Source} source
   * @param {(source: Source) => Promise<void>} refresh
   * @param {() => void} onSilence
   */
  constructor(source, refresh, onSilence) {
    this.refresh = refresh;
    this.onSilence = onSilence;
    this.lane = new Lane();
    this.poll = 0;
    this.isSilent = false;
    /** @type {Source} */
    this.source = {
      isLive: source.isLive,
      ask: (report, fields) => {
        const alarm = setTimeout(() => this.noteSilence(), SILENCE_MS);
        return source.ask(report, fields).finally(() => clearTimeout(alarm));
      },
    };
    // A browser slows the timers of a hidden tab.
    document.addEventListener('visibilitychange', () => this.wake());
  }

  noteSilence() {
    this.isSilent = true;
    this.onSilence();
  }

  wake() {
    this.lane.run(async () => {
      clearTimeout(this.poll);
      try {
        await this.refresh(this.source);
      } finally {
        if (this.source.isLive) this.poll = setTimeout(() => this.wake(), POLL_MS);
      }
    });
  }
}
