// What the owner has changed in bulk, and the way back.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {ago, sentence} from '../kit/format.js';
import {badge, button, hint, table} from '../kit/widgets.js';

export const ERASING_MISSES = 'Out of reach are the backups, exports and models that you have saved, ' +
  'the same text in other items or projects, what was sent to Label Studio or a language model, copies of damaged files, ' +
  'the cache of a worker that is away, the files of a Redis that cartal does not run, and freed blocks of the disk.';

export class Changes {
  // `redraw` shows the page's data anew.
  constructor(project, redraw) {
    Object.assign(this, {project, redraw, element: h('div.stack.changes', {role: 'status'})});
  }

  // Runs an operation that changes the project, and shows what came of it.
  async make(op, params) {
    const result = await call(op, {project: this.project, ...params});
    await Promise.all([this.show(result), this.redraw()]);
    this.element.scrollIntoView({block: 'nearest'});
  }

  async show({summary, notice, edit} = {}) {
    const {edits} = await call('edits', {project: this.project});
    const latest = edits.find((each) => !each.undone);
    const undo = latest && button('Undo', () => this.make('edit_undo', {edit: latest.edit}), 'quiet');
    const isLatest = Boolean(latest) && latest.edit === edit;
    const history = table([
      ['Change', (each) => quote('span', sentence(each.summary))],
      ['When', (each) => h('span.hint', ago(each.time))],
      ['', (each) => (each.undone ? badge('undone') : each === latest && !isLatest && undo), 'number'],
    ], edits);
    fill(this.element,
      Boolean(summary) && h('div.outcome', h('p', quote('span', `${sentence(summary)}.`), isLatest && undo),
        Boolean(notice) && hint(`${sentence(notice)}.`)),
      edits.length > 0 && h('details', h('summary', 'Recent changes'), history));
    return this.element;
  }
}
