// A project's settings, and its end.
import {call} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {go} from '../kit/routes.js';
import {button, card, checkbox, dialog, field, form, hint, select, toast} from '../kit/widgets.js';

const lines = (text) => text.split('\n').map((line) => line.trim()).filter(Boolean);
const number = (name, value, min, step = 1) => h('input', {type: 'number', name, min, step, value, required: true});

function confirmDeletion(project) {
  const name = h('input', {required: true, autofocus: true, pattern: project.replace(/\./g, '\\.'), title: project});
  const remove = async () => {
    await call('project_delete', {project});
    go('#/');
  };
  dialog(`Delete ${project}?`, hint('Its items, labels, rounds and invitations will be gone for good.'),
    form('row', 'Delete for good', remove, field('Type its name', name)));
}

// An encoder or a class to find is sent only where it was changed.
function learningChanges(settings, {encoder, kind, share, target}) {
  const changes = {};
  if (encoder.trim() !== (settings.encoder || '')) {
    changes.encoder = encoder.trim() || 'none';
  }
  if (kind) {
    changes.goal = kind === 'none' ? kind : `${kind}=${share}%`;
  }
  if (kind === 'recall' && target) {
    changes.target = target;
  }
  settings.encoder = encoder.trim();
  return changes;
}

function goalFields(settings) {
  const [kind, wanted = 0.95] = (settings.goal || 'none').split('=');
  const share = field('At least, in %', h('input', {type: 'number', name: 'share', min: 1, max: 100, step: 'any',
    value: Number((100 * wanted).toPrecision(6)), required: true}));
  const target = field('Class to find', select({name: 'target', value: settings.target || ''}, settings.classes));
  const show = (chosen) => {
    share.hidden = chosen === 'none';
    target.hidden = chosen !== 'recall';
  };
  show(kind);
  const kinds = [['none', 'None'], ['accuracy', 'Accuracy'], ['recall', 'Recall']];
  const choice = select({name: 'kind', value: kind, onchange: () => show(choice.value)}, kinds);
  return h('div.row.top', field('Goal', choice, 'When labeling is done'), share, target);
}

export async function settingsPage({project, settings}) {
  const {task} = settings;
  const hasClasses = task === 'classify' || task === 'multilabel';
  const trains = task !== 'scaling';
  const save = async (values) => {
    const {notice} = await call('project_set', {
      project,
      guidelines: values.guidelines.replace(/\r/g, ''),
      consensus: values.consensus,
      overlap: Number(values.overlap),
      lease_ttl: Number(values.lease_ttl),
      ...(trains && {retrain_every: Number(values.retrain_every)}),
      ...(hasClasses && {classes: lines(values.classes), closed: Boolean(values.closed)}),
      ...(trains && learningChanges(settings, values)),
    });
    toast(notice || 'Saved');
  };
  const rules = [['majority', 'Majority'], ['dawid-skene', 'Dawid-Skene']];
  const fields = [
    field('Guidelines', h('textarea', {name: 'guidelines', rows: 6, dir: 'auto', value: settings.guidelines}),
      'Annotators see them below each item.'),
    hasClasses && [
      field('Classes', h('textarea', {name: 'classes', rows: 5, value: settings.classes.join('\n')}),
        'One a line. The first ten get the number keys.'),
      checkbox('Allow no other classes', 'closed', settings.closed),
      goalFields(settings),
    ],
    trains && field('Encoder', h('input', {name: 'encoder', value: settings.encoder || '', placeholder: 'all-MiniLM-L6-v2'}),
      'A pretrained model, which saves many labels. Empty for n-grams.'),
    h('div.row.top',
      field('Overlap', number('overlap', settings.overlap, 1), 'People for each item'),
      task === 'classify' &&
        field('Consensus', select({name: 'consensus', value: settings.consensus}, rules), 'How votes become a label'),
      trains && field('Retrain every', number('retrain_every', settings.retrain_every, 0), 'Labels; 0 for never'),
      field('Lease', number('lease_ttl', settings.lease_ttl, 0, 'any'), 'Seconds that an item is held')),
  ];
  return h('div.columns',
    card('Settings', form('stack', 'Save', save, fields)),
    card('Delete the project', hint('Export it first: this cannot be undone.'),
      button('Delete…', () => confirmDeletion(project), 'danger')));
}
