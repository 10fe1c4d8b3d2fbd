// A project's settings, and its end.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {hasClasses, lines} from '../kit/format.js';
import {renderedGuidelines} from '../kit/markdown.js';
import {address, go} from '../kit/routes.js';
import {ask, button, card, checkbox, field, form, hint, select, toast} from '../kit/widgets.js';
import {ERASING_MISSES} from './changes.js';

const SAMPLED_ITEMS = 200; // for the keys of their metadata
const MOST_KEYS = 100;

const number = (name, value, min, step = 1) => h('input', {type: 'number', name, min, step, value, required: true});

function confirmDeletion(project) {
  const name = h('input', {required: true, autofocus: true, pattern: project.replace(/\./g, '\\.'), title: project});
  const remove = async () => {
    const {notice} = await call('project_delete', {project});
    go('#/');
    toast(notice || `${project} is deleted`);
  };
  ask(`Delete ${project}?`, 'Delete for good', remove,
    h('p', 'Its items, labels, rounds and invitations leave the store and the workers\' caches. This cannot be undone.'),
    hint(ERASING_MISSES), field('Type its name', name));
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

async function metadataField({project, show_metadata: shown = []}) {
  const {items} = await call('items_list', {project, limit: SAMPLED_ITEMS});
  const keys = [...new Set([...shown, ...items.flatMap(({metadata}) => Object.keys(metadata || {}))])].slice(0, MOST_KEYS);
  const box = (key) =>
    h('label.check', h('input', {type: 'checkbox', name: 'shown', value: key, checked: shown.includes(key)}), quote('span', key));
  return keys.length > 0 && h('div.field', h('span', 'Metadata that annotators see'), h('div.row', keys.map(box)));
}

// As project_set takes them.
function settingsIn(element, {task}) {
  const data = new FormData(element);
  const values = Object.fromEntries(data);
  const onOff = (name) => (values[name] ? 'on' : 'off');
  return {
    guidelines: values.guidelines.replace(/\r/g, ''),
    consensus: values.consensus,
    overlap: Number(values.overlap),
    lease_ttl: Number(values.lease_ttl),
    ...(task !== 'scaling' && {
      retrain_every: Number(values.retrain_every),
      encoder: values.encoder.trim() || 'none',
      show_metadata: data.getAll('shown'),
      require_lease: onOff('require_lease'),
    }),
    ...(hasClasses({task}) && {
      classes: lines(values.classes),
      closed: Boolean(values.closed),
      likeliest: onOff('likeliest'),
      goal: values.kind === 'none' ? 'none' : `${values.kind}=${values.share}%`,
      target: values.kind === 'recall' ? values.target : undefined,
    }),
  };
}

async function settingsFields(settings) {
  const {project, task} = settings;
  const trains = task !== 'scaling';
  const rules = [['majority', 'Majority'], ['dawid-skene', 'Dawid-Skene']];
  return [
    field('Guidelines', h('textarea', {name: 'guidelines', rows: 8, dir: 'auto', value: settings.guidelines}),
      'In Markdown. Annotators see them beside each item.'),
    hasClasses(settings) && [
      field('Classes', h('textarea', {name: 'classes', rows: 5, value: settings.classes.join('\n')}),
        ['One a line, in the order that annotators see. Rename, merge and remove them under ',
          h('a', {href: address(project, 'classes')}, 'Classes'), '.']),
      h('div', checkbox('Allow no other classes', 'closed', settings.closed),
        checkbox('Offer annotators the model\'s likeliest classes', 'likeliest', settings.likeliest !== 'off')),
      goalFields(settings),
    ],
    trains && [
      field('Encoder', h('input', {name: 'encoder', value: settings.encoder || '', placeholder: 'all-MiniLM-L6-v2'}),
        'A pretrained model, which saves many labels. Empty for n-grams.'),
      await metadataField(settings),
    ],
    h('div.row.top',
      field('Overlap', number('overlap', settings.overlap, 1), 'People for each item'),
      task === 'classify' &&
        field('Consensus', select({name: 'consensus', value: settings.consensus}, rules), 'How votes become a label'),
      trains && field('Retrain every', number('retrain_every', settings.retrain_every, 0), 'Labels; 0 for never'),
      field('Lease', number('lease_ttl', settings.lease_ttl, 0, 'any'), 'Seconds that an item is held')),
    trains && checkbox('Refuse labels without a lease', 'require_lease', settings.require_lease === 'on'),
  ];
}

export async function settingsPage({project, settings}) {
  const preview = h('div.stack');
  const showPreview = async (text) =>
    fill(preview, text !== '' && card('As annotators see it', await renderedGuidelines(project)));
  // Only what was changed here is sent, so that nobody else's change is overwritten.
  const save = async () => {
    const wanted = settingsIn(element, settings);
    const changed = Object.entries(wanted).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(saved[name]));
    const {notice} = await call('project_set', {project, ...Object.fromEntries(changed)});
    saved = wanted;
    await showPreview(wanted.guidelines);
    toast(notice || 'Saved');
  };
  const element = form('stack', 'Save', save, await settingsFields(settings));
  let saved = settingsIn(element, settings);
  await showPreview(settings.guidelines);
  return h('div.columns', card('Settings', element),
    h('div.stack', preview, card('Delete the project', hint('Export it first: this cannot be undone.'),
      button('Delete…', () => confirmDeletion(project), 'danger'))));
}
