// The items that an annotator holds: the one that is shown, and one more, so that it needs no wait.
import {lastShown, setLastShown} from '../kit/session.js';

export class Supply {
  // `call` adds the project and the annotator. `next` names the operation that leases.
  constructor(call, next) {
    Object.assign(this, {call, next, current: null, ahead: null, batch: {}, sending: new Set()});
  }

  show(item) {
    this.current = item;
    setLastShown(item ? item.id : '');
    if (this.ahead?.id === item?.id) {
      this.ahead = null;
    }
  }

  get isClosed() {
    return Boolean(this.batch.excluded) || this.batch.status === 'excluded';
  }

  // Asks for what is held first, so that a lease that was lost or left behind sets itself right.
  async refill() {
    this.batch = await this.call(this.next, {resume: true, n: 2});
    const spare = this.batch.items.filter(({id}) => id !== this.current?.id && !this.sending.has(id));
    if (this.isClosed) {
      this.current = null;
    } else if (!this.current && spare.length > 0) {
      const isAgain = ({id}) => id === lastShown();
      this.show(...spare.splice(Math.max(0, spare.findIndex(isAgain)), 1));
    }
    // In a qualification test, each answer may decide what comes next.
    this.ahead = this.batch.test_left > 0 ? null : spare[0] || null;
  }

  // An undone item goes before the current one.
  async putFirst(item) {
    const [ahead, ...surplus] = [this.current, this.ahead].filter((held) => held && held.id !== item.id);
    this.ahead = ahead || null;
    this.show(item);
    await this.release(surplus);
  }

  // If this fails, the leases run out by themselves.
  release(items = [this.current, this.ahead]) {
    const ids = items.filter(Boolean).map(({id}) => id);
    return ids.length > 0 && this.call('release', {ids}).catch(() => null);
  }

  // Takes the current item back if its lease has run out, and drops it if the owner has removed it.
  async renew() {
    const item = this.current;
    const isGone = item && await this.call('renew', {ids: [item.id]}).then(() => false, ({code}) => code === 'not_found');
    if (isGone && this.current === item) {
      this.current = null;
    }
  }
}
