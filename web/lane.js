/** Runs one task at a time. Of those that come meanwhile only the last is kept, so slow answers cannot pile up. */
export class Lane {
  constructor() {
    /** @type {(() => Promise<void>) | null} */
    this.next = null;
    /** @type {Promise<void> | null} */
    this.busy = null;
  }

  /**
   * @param {() => Promise<void>} task
   * @returns {Promise<void>} Settles when the lane is empty.
   */
  run(task) {
    this.next = task;
    this.busy = this.busy || Promise.resolve().then(() => this.drain());
    return this.busy;
  }

  async drain() {
    try {
      while (this.next) {
        const task = this.next;
        this.next = null;
        await task();
      }
    } finally {
      this.busy = null;
    }
  }
}
