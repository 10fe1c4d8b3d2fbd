// Where an annotator works: one item at a time, with skip, undo and progress.
//
// A question is ({item, batch, settings, answer, previous, given}) => {content, keys, update}. `keys`
// maps a key to what it does, `answer(fields, summary)` records an answer, `previous` was just undone,
// `given` counts this visit's classes, and `update(settings)` takes changed classes.
//
// The next item appears while an answer is still on its way. Only the server's reply says "Saved".
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {classesOf, count, plural} from '../kit/format.js';
import {go} from '../kit/routes.js';
import {ownName, setOwnName} from '../kit/session.js';
import {button, dialog, empty, field, form, hint, meter} from '../kit/widgets.js';
import {classQuestion} from './classes.js';
import {Guidelines} from './guidelines.js';
import {scoreQuestion} from './score.js';
import {Supply} from './supply.js';
import {tupleQuestion} from './tuple.js';

const LABELING = {next: 'next', save: 'label', list: 'labels'};
const TASKS = {
  classify: {...LABELING, question: classQuestion},
  multilabel: {...LABELING, question: classQuestion},
  regress: {...LABELING, question: scoreQuestion},
  scaling: {next: 'bws_next', save: 'bws_judge', list: 'judgments', question: tupleQuestion},
};
const WITHOUT_ITEMS = {
  leased: ['Others have the rest for now', 'If an item comes back, it will appear here.'],
  exhausted: ['All done', 'There is nothing left for you. Thank you!'],
  met: ['The goal is met', 'No more answers are needed. Thank you!'],
  closed: ['This task is closed to you', 'Its test questions or its owner ended your part. The owner can let you back in.'],
};
const LONGEST_WAIT_SECONDS = 15;
const TOO_SOON_MS = 250; // to have read an item
const SURPRISE_MS = 800; // to notice that another item has taken its place
const SCROLLING_KEYS = {arrowdown: 0.25, arrowup: -0.25, pagedown: 0.9, pageup: -0.9};

let lastVisit = Promise.resolve(); // which must have given its items back before another asks for some

function askName() {
  const input = h('input', {name: 'name', required: true, pattern: '.*\\S.*', maxLength: 60, autofocus: true});
  const start = ({name}) => {
    setOwnName(name.trim());
    go();
  };
  return h('section.card.narrow', h('h1', 'Who is labeling?'), hint('Your labels will carry this name.'),
    form('stack', 'Start', start, field('Name', input)));
}

const keyed = (key, label, onclick) =>
  h('button.quiet', {type: 'button', onclick, 'aria-keyshortcuts': key}, h('kbd', key), label);

class Desk {
  constructor(project, annotator, settings, signal, extra) {
    Object.assign(this, {project, annotator, signal, extra, question: {}, given: new Map(), failures: 0});
    Object.assign(this, {steps: Promise.resolve(), pending: 0, readyAt: 0, settings: {...settings, former: new Set()}});
    this.task = TASKS[settings.task];
    this.supply = new Supply(this.call.bind(this), this.task.next);
    this.stage = h('section.card.stage');
    this.progress = h('div.progress');
    this.lastStep = h('span.last-step', {role: 'status'});
    this.guidelines = new Guidelines(keyed('G', 'Guidelines', () => this.guidelines.toggle()));
    this.itemButtons = [keyed('F', 'Flag', () => this.flag()), keyed('S', 'Skip', () => this.skip())];
    const steps = h('div.steps', keyed('U', 'Undo', () => this.undo()), this.lastStep, this.guidelines.button, this.itemButtons);
    this.element = h('div.desk', h('div.work', this.progress, this.stage, steps), this.guidelines.element);
    this.listen();
  }

  listen() {
    const {signal} = this;
    document.addEventListener('keydown', (event) => this.press(event), {signal});
    const isDoubleClick = (event) => event.detail > 1 && performance.now() < this.readyAt;
    this.element.addEventListener('click', (event) => isDoubleClick(event) && event.stopPropagation(), {capture: true});
    window.addEventListener('beforeunload', (event) => this.supply.sending.size > 0 && event.preventDefault(), {signal});
    document.addEventListener('visibilitychange', () => this.keepUp(), {signal});
    signal.addEventListener('abort', () => {
      lastVisit = this.steps.then(() => this.supply.release());
    });
  }

  call(op, params) {
    return call(op, {project: this.project, annotator: this.annotator, ...params});
  }

  press(event) {
    const key = event.key.toLowerCase();
    const typing = event.target.matches('input:not(.numeric)') || document.querySelector('dialog');
    // Enter presses a button that was reached by Tab, and a held key must not label item after item.
    const taken = key === 'enter' && event.target.matches('a, button, summary');
    if (typing || taken || (event.repeat && !SCROLLING_KEYS[key]) || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    const text = this.stage.querySelector('.reading, .tuple');
    const toggle = () => this.guidelines.toggle();
    const keys = this.guidelines.coversItem ? {g: toggle, escape: toggle} : {
      s: () => this.skip(),
      u: () => this.undo(),
      f: () => this.flag(),
      g: toggle,
      ...(text && SCROLLING_KEYS[key] && {[key]: () => text.scrollBy(0, SCROLLING_KEYS[key] * text.clientHeight)}),
      ...this.question.keys,
    };
    // Some layouts need Shift for the digits.
    const action = keys[key] || keys[event.code.replace('Digit', '')];
    if (action) {
      event.preventDefault();
      action();
    }
  }

  // Calls reach the server in the order of their keys. The app shows whatever one throws.
  step(work) {
    this.pending++;
    this.element.setAttribute('aria-busy', true);
    const done = this.steps.then(work).finally(() => this.element.setAttribute('aria-busy', --this.pending > 0));
    this.steps = done.catch(() => null);
    return done.then(() => null);
  }

  answer(fields, summary) {
    const classes = this.task.question === classQuestion ? classesOf(fields.label) : [];
    const send = ({id}) => this.call(this.task.save, {[this.task.list]: [{id, ...fields}]});
    return this.moveOn(send, ['Saved ', quote('b', summary)], classes);
  }

  skip() {
    return this.moveOn(({id}) => this.call('skip', {ids: [id]}), 'Skipped', []);
  }

  moveOn(send, outcome, classes) {
    const {supply} = this;
    const item = supply.current;
    // A second press must not answer an item that nobody has read.
    if (!item || item !== this.shown || this.isUndoing || (this.pending > 0 && performance.now() < this.readyAt)) {
      return null;
    }
    classes.forEach((name) => this.given.set(name, (this.given.get(name) || 0) + 1));
    this.settings.classes = [...new Set([...this.settings.classes, ...classes])];
    supply.sending.add(item.id);
    supply.show(supply.ahead);
    fill(this.lastStep, 'Saving…');
    const done = this.step(async () => {
      try {
        const {notice} = await send(item).finally(() => supply.sending.delete(item.id));
        // Such as that the class has another name by now.
        fill(this.lastStep, outcome, Boolean(notice) && `: ${notice}`).title = notice || '';
      } catch (error) {
        await this.recover(item, classes, error);
        throw error;
      }
      await this.look();
    });
    this.present();
    return done;
  }

  async recover(item, classes, error) {
    this.failures++;
    fill(this.lastStep, h('b.unsaved', 'Not saved'));
    // With these, the item is gone or no longer this annotator's. If it still is, it is dealt again.
    if (error.code !== 'not_found' && error.code !== 'conflict') {
      await this.supply.putFirst(item);
      this.present(classes.filter((name) => this.settings.classes.includes(name)));
      this.readyAt = performance.now() + SURPRISE_MS;
      await new Promise((resolve) => setTimeout(resolve, SURPRISE_MS));
    }
    if (error.code !== 'unavailable') {
      await this.look();
    }
  }

  undo() {
    const {failures} = this;
    const takeBack = async () => {
      // The answer that was meant has not been stored, and the one before it is to stay.
      if (failures === this.failures) {
        const item = await this.call('undo');
        await this.supply.putFirst(item);
        fill(this.lastStep, 'Undone');
        this.present(item.undone);
        await this.catchUp();
      }
    };
    if (!this.isUndoing) {
      this.isUndoing = true;
      this.step(() => takeBack().finally(() => (this.isUndoing = false)));
    }
  }

  flag() {
    const item = this.supply.current;
    const send = async ({comment}) => {
      await this.call('flag', {id: item.id, comment});
      box.close();
      fill(this.lastStep, 'Flagged for the owner');
    };
    const box = item && dialog('Flag this item', hint('The owner will see it. You can still answer or skip it.'),
      form('row', 'Flag', send, field('What is wrong with it?', h('input', {name: 'comment', maxLength: 500, autofocus: true}))));
  }

  // Renews what is held, and shows whatever has changed.
  async look() {
    clearTimeout(this.timer);
    try {
      if (!this.signal.aborted) {
        await Promise.all([this.supply.refill(), this.catchUp()]);
        if (!this.supply.current || this.supply.current !== this.shown) {
          this.present();
        }
      }
    } finally {
      this.lookLater();
    }
  }

  lookLater() {
    const {current, batch} = this.supply;
    const seconds = Math.min(LONGEST_WAIT_SECONDS, current ? (batch.ttl || Infinity) / 3 : batch.retry_after || Infinity);
    this.timer = setTimeout(() => this.keepUp(), 1000 * Math.max(seconds, 1));
  }

  // A hidden tab lets its items go to somebody else.
  keepUp() {
    return this.signal.aborted || document.hidden || this.step(() => this.supply.renew().then(() => this.look()));
  }

  async catchUp() {
    const [counts, settings] = await Promise.all([this.call('progress'), call('project_show', {project: this.project})]);
    const before = this.settings;
    const present = new Set(settings.classes);
    // Classes keep their keys, whatever the others add meanwhile.
    const classes = [...new Set([...before.classes.filter((name) => present.has(name)), ...present])];
    const former = new Set([...before.former, ...before.classes].filter((name) => !present.has(name)));
    Object.assign(this, {counts, settings: {...settings, classes, former}});
    const offered = (each) => JSON.stringify([each.classes, each.descriptions, each.closed]);
    if (offered(before) !== offered(this.settings)) {
      this.question.update?.(this.settings);
    }
    this.showProgress();
    await this.guidelines.update(settings);
  }

  showProgress() {
    const {answers, skips, labeled, items} = this.counts;
    const {planned, test_left: testLeft} = this.supply.batch;
    const [share, whole] = planned ? [answers / planned, `${plural(planned, 'tuple')} in the task`] :
      [labeled / items, `${count(labeled)} of ${count(items)} labeled`];
    const own = `: ${plural(answers, 'answer')}${skips > 0 ? `, ${count(skips)} skipped` : ''}`;
    fill(this.progress, h('span', quote('b', this.annotator), own, this.extra),
      h('span', testLeft > 0 ? `Qualification test: ${plural(testLeft, 'question')} to go` : whole), meter(share, 'Progress'));
  }

  present(previous = []) {
    const {settings, given, supply: {current: item, batch, sending, isClosed}} = this;
    this.shown = item;
    this.itemButtons.forEach((each) => (each.disabled = !item));
    this.stage.classList.toggle('waiting', !item && sending.size > 0);
    if (!item && sending.size > 0) {
      this.question = {};
      return;
    }
    const [title, reason] = WITHOUT_ITEMS[isClosed ? 'closed' : batch.goal_met ? 'met' : batch.status] || WITHOUT_ITEMS.leased;
    this.question = item ? this.task.question({item, batch, settings, previous, given, answer: this.answer.bind(this)}) :
      {content: empty(title, hint(reason))};
    this.readyAt = performance.now() + TOO_SOON_MS;
    this.showProgress();
    if (!document.querySelector('dialog')) {
      document.activeElement.blur();
    }
    fill(this.stage, this.question.content);
    this.stage.querySelectorAll('[autofocus]').forEach((control) => control.focus());
  }
}

export async function deskPage({project, settings, caller, signal}) {
  const annotator = caller.annotator || ownName();
  if (!annotator) {
    return askName();
  }
  const rename = () => {
    setOwnName('');
    go();
  };
  await lastVisit;
  const desk = new Desk(project, annotator, settings, signal, !caller.annotator && button('Change name', rename, 'quiet'));
  await desk.step(() => desk.look());
  return desk.element;
}
