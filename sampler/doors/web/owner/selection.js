// What can be done to the items that are selected in the table.
//
// A selection is {filters, size, items}. `items` is absent where it is all that the filters match.
import {call} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {hasClasses, plural} from '../kit/format.js';
import {ownerName} from '../kit/session.js';
import {ask, button, field, hint, select, toast} from '../kit/widgets.js';
import {ERASING_MISSES} from './changes.js';
import {askLabel} from './fix.js';

export const asLabel = (label) => (Array.isArray(label) ? {as_classes: label} : {as: label});

function confirmErasing(what, erase) {
  const word = h('input', {required: true, autofocus: true, pattern: 'erase', title: 'erase', autocomplete: 'off'});
  ask(`Erase ${what}?`, 'Erase for good', erase,
    h('p', 'Their texts, metadata and vectors leave the store, the workers\' caches and all later backups. ' +
      'This cannot be undone, and afterwards neither can any earlier change.'),
    hint(ERASING_MISSES), field('Type "erase"', word));
}

function makeQuestions(project, items) {
  const add = async ({kind}) => {
    const {questions} = await call('questions', {project});
    const ids = items.map(({id}) => id);
    const kept = (wanted) => questions.filter((each) => each.kind === wanted && !ids.includes(each.id)).map(({id}) => id);
    const listed = (wanted) => [...kept(wanted), ...(kind === wanted ? ids : [])];
    const lists = {project, test: listed('test'), checks: listed('check')};
    await call('questions_set', {...lists, dry_run: true});
    await call('label', {project, annotator: ownerName(), final: true, labels: items.map(({id, label}) => ({id, label}))});
    await call('questions_set', lists);
    toast('Added. The page People lists them.');
  };
  const kinds = [['test', 'Questions of the qualification test'], ['check', 'Hidden checks among the other items']];
  ask(`Test annotators with ${plural(items.length, 'item')}`, 'Add', add,
    hint('Their labels become final, and are the right answers.'), field('Use them as', select({name: 'kind'}, kinds)));
}

export function selectionActions(settings, {filters, size, items}, changes) {
  const what = plural(size, 'item');
  const isAll = !items && Object.keys(filters).length === 0;
  const isRemoved = filters.state === 'removed';
  const which = items ? {ids: items.map(({id}) => id), ...(isRemoved && {state: 'removed'})} : isAll ? {all: true} : filters;
  const change = (op, params) => changes.make(op, {...which, ...params});
  const label = () => askLabel(`Label ${what}`, settings, null, (chosen) =>
    change('items_label', {...asLabel(chosen), annotator: ownerName()}));
  const confirm = (verb, op, effect) => () =>
    ask(`${verb} ${what}?`, verb, () => change(op), hint(`${effect} You can undo this.`));
  const canTest = hasClasses(settings) && Boolean(items) && items.every((item) => item.label !== null);
  return [
    !isRemoved && [
      button('Label…', label),
      button('Requeue…', confirm('Requeue', 'items_requeue', 'They lose their votes and skips, and are served next.')),
      canTest && button('Test with…', () => makeQuestions(settings.project, items)),
      button('Remove…', confirm('Remove', 'items_remove', 'They leave the pool, the counts, the exports and the training.')),
    ],
    !isAll && button('Erase…', () => confirmErasing(what, () => change('items_erase')), 'danger'),
  ];
}
