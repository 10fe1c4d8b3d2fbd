// Where an annotator works: one item at a time, with skip, undo and progress.
//
// A question is ({item, batch, settings, answer, previous}) => {content, keys}. `keys` maps a key
// to what it does, `answer(fields, summary)` records an answer, and `previous` was just undone.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {count, plural} from '../kit/format.js';
import {go} from '../kit/routes.js';
import {ownName, setOwnName} from '../kit/session.js';
import {button, empty, field, form, hint, meter} from '../kit/widgets.js';
import {classQuestion} from './classes.js';
import {scoreQuestion} from './score.js';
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
  excluded: ['This task is closed to you', 'Your answers did not match its test questions. Its owner can let you back in.'],
};
const LONGEST_WAIT_SECONDS = 15;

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
  constructor(project, annotator, settings, signal) {
    Object.assign(this, {project, annotator, settings, signal, item: null, busy: false, keys: {}});
    this.task = TASKS[settings.task];
    this.stage = h('section.card.stage');
    this.progress = h('div.progress');
    this.lastStep = h('span.last-step', {role: 'status'});
    this.guidelines = h('details.card.guidelines', {open: true},
      h('summary', 'Guidelines', h('kbd', 'G')), quote('p', settings.guidelines));
    this.skipButton = keyed('S', 'Skip', () => this.skip());
    this.element = h('div.desk', this.progress, this.stage,
      h('div.steps', keyed('U', 'Undo', () => this.undo()), this.lastStep, this.skipButton),
      settings.guidelines !== '' && this.guidelines);
    document.addEventListener('keydown', (event) => this.press(event), {signal});
    signal.addEventListener('abort', () => this.leave());
  }

  call(op, params) {
    return call(op, {project: this.project, annotator: this.annotator, ...params});
  }

  press(event) {
    const key = event.key.toLowerCase();
    const typing = event.target.matches('input:not(.numeric)');
    // Enter presses a button that was reached by Tab, and a held key must not label item after item.
    const taken = key === 'enter' && event.target.matches('a, button, summary');
    if (typing || taken || event.repeat || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    const keys = {
      s: () => this.skip(),
      u: () => this.undo(),
      g: () => this.guidelines.toggleAttribute('open'),
      ...this.keys,
    };
    // Some layouts need Shift for the digits.
    const action = keys[key] || keys[event.code.replace('Digit', '')];
    if (action) {
      event.preventDefault();
      action();
    }
  }

  // One at a time, so that a second press cannot answer an item that nobody has read.
  async step(work) {
    if (this.busy || this.signal.aborted) {
      return;
    }
    this.busy = true;
    this.element.setAttribute('aria-busy', true);
    try {
      await work();
    } finally {
      this.busy = false;
      this.element.setAttribute('aria-busy', false);
    }
  }

  answer(fields, summary) {
    return this.step(async () => {
      await this.call(this.task.save, {[this.task.list]: [{id: this.item.id, ...fields}]});
      fill(this.lastStep, 'Saved ', quote('b', summary));
      await this.advance();
    });
  }

  skip() {
    return this.item && this.step(async () => {
      await this.call('skip', {ids: [this.item.id]});
      fill(this.lastStep, 'Skipped');
      await this.advance();
    });
  }

  undo() {
    return this.step(async () => {
      const item = await this.call('undo');
      if (this.item && this.item.id !== item.id) {
        await this.call('release', {ids: [this.item.id]});
      }
      await this.catchUp();
      fill(this.lastStep, 'Undone');
      this.ask(item, item.undone);
    });
  }

  async catchUp() {
    const [progress, settings] =
      await Promise.all([this.call('progress'), call('project_show', {project: this.project})]);
    // Classes keep their keys, whatever the others add meanwhile.
    this.settings = {...settings, classes: [...new Set([...this.settings.classes, ...settings.classes])]};
    this.counts = progress;
  }

  showProgress() {
    const {answers, skips, labeled, items} = this.counts;
    const {planned} = this.batch;
    const [share, whole] = planned ? [answers / planned, `${plural(planned, 'tuple')} in the task`] :
      [labeled / items, `${count(labeled)} of ${count(items)} labeled`];
    const own = `: ${plural(answers, 'answer')}${skips > 0 ? `, ${count(skips)} skipped` : ''}`;
    fill(this.progress, h('span', quote('b', this.annotator), own), h('span', whole), meter(share, 'Progress'));
  }

  async advance() {
    const [batch] = await Promise.all([this.call(this.task.next, {resume: true}), this.catchUp()]);
    this.batch = batch;
    if (batch.items.length > 0) {
      this.ask(batch.items[0], []);
      return;
    }
    const [title, reason] = WITHOUT_ITEMS[batch.goal_met ? 'met' : batch.status];
    this.present(null, {content: empty(title, hint(reason)), keys: {}});
    const seconds = Math.min(batch.retry_after || Infinity, LONGEST_WAIT_SECONDS);
    this.later(seconds, () => this.step(() => this.advance()));
  }

  ask(item, previous) {
    const {batch, settings} = this;
    this.present(item, this.task.question({item, batch, settings, previous, answer: this.answer.bind(this)}));
    this.keepLease();
  }

  present(item, {content, keys}) {
    Object.assign(this, {item, keys});
    this.skipButton.disabled = !item;
    this.showProgress();
    document.activeElement.blur();
    fill(this.stage, content);
    this.stage.querySelectorAll('[autofocus]').forEach((control) => control.focus());
    window.scrollTo(0, 0);
  }

  later(seconds, work) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.signal.aborted || work(), 1000 * Math.max(seconds, 1));
  }

  // A hidden tab lets its item go to somebody else.
  keepLease() {
    this.later(this.settings.lease_ttl / 3, () => {
      this.keepLease();
      return document.hidden || this.call('renew', {ids: [this.item.id]});
    });
  }

  leave() {
    // If this fails, the lease runs out by itself.
    return this.item && this.call('release', {ids: [this.item.id]}).catch(() => null);
  }
}

export async function deskPage({project, settings, caller, signal}) {
  const annotator = caller.annotator || ownName();
  if (!annotator) {
    return askName();
  }
  const desk = new Desk(project, annotator, settings, signal);
  await desk.step(() => desk.advance());
  const rename = () => {
    setOwnName('');
    go();
  };
  return [desk.element, !caller.annotator && h('p.aside', button('Label under another name', rename, 'quiet'))];
}
