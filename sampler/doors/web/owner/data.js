// Items in, labels out, and on to best-worst scaling.
import {call, choicesOf, download} from '../kit/api.js';
import {fill, h} from '../kit/dom.js';
import {sentence} from '../kit/format.js';
import {address, go} from '../kit/routes.js';
import {button, card, checkbox, field, form, hint, select} from '../kit/widgets.js';
import {uploadForm} from './upload.js';

// `filters` are those of the item table. Without any, the finished set is offered too.
export async function exportForm(project, filters, hasGoal) {
  const notes = h('div.stack', {role: 'status'});
  const save = async (params) => {
    const told = await download('export', {project, ...filters, ...params});
    fill(notes, told.map((note) => hint(sentence(note))));
  };
  const saveItems = ({format, labeled, complete}) => save({format, labeled: Boolean(labeled), complete: Boolean(complete)});
  const formats = select({name: 'format'}, await choicesOf('export', 'format'));
  return [
    form('row', 'Download', saveItems, field('Format', formats),
      !filters && [checkbox('Only labeled items', 'labeled'), checkbox('Let the model label the rest', 'complete', hasGoal)]),
    !filters && h('div.row', button('Datasheet', () => save({complete: true, datasheet: 'html'}), 'quiet')),
    notes,
  ];
}

function scalingCard(project) {
  const create = async ({name, quality, source, annotators, adaptive}) => {
    await call('bws_create', {project: name, from: project, whole: source === 'whole', quality,
      annotators: Number(annotators), adaptive: Boolean(adaptive)});
    go(address(name, ''));
  };
  const sources = [['rounds', 'The picks of its rounds'], ['whole', 'All its items']];
  return card('Make a scale',
    hint('Annotators see four texts at a time, and pick the most and the least. That gives each text a score.'),
    form('stack', 'Create the task', create,
      h('div.row',
        field('Which is the most…', h('input', {name: 'quality', required: true, placeholder: 'harsh'})),
        field('Texts', select({name: 'source'}, sources))),
      h('div.row',
        field('Name', h('input', {name: 'name', required: true, value: `${project}-scale`})),
        field('People for each tuple', h('input', {name: 'annotators', type: 'number', min: 1, value: 6, required: true}))),
      checkbox('Spend judgments where the ranking is least sure', 'adaptive')));
}

export async function dataPage({project, settings, caller}) {
  const fields = h('input', {type: 'hidden', name: 'project', value: project});
  return h('div.columns.even',
    card('Add items', hint('Labels and leases stay as they are. If the file does not parse, nothing is added.'),
      uploadForm({submitLabel: 'Upload', fields})),
    h('div.stack', card('Export', await exportForm(project, null, Boolean(settings.goal))),
      !caller.project && scalingCard(project)));
}
