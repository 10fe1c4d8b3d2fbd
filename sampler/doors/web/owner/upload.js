// A form that sends a file of items to a project.
import {upload} from '../kit/api.js';
import {fill, h} from '../kit/dom.js';
import {count, percent, sentence} from '../kit/format.js';
import {field, form, hint, meter} from '../kit/widgets.js';

const READ_OPTIONS = [
  ['text', 'Text column'],
  ['label', 'Label column'],
  ['id', 'Id column'],
  ['encoding', 'Encoding', 'UTF-8'],
];
const COUNTS = {
  added: 'added',
  labels: 'with a label',
  unchanged: 'known already',
  conflicting: 'left out, because their id has another text',
  skipped: 'left out for having no text',
};

function summary(result) {
  const counts = Object.keys(COUNTS).filter((key) => key === 'added' || result[key] > 0);
  return [
    h('p.outcome', `${counts.map((key) => `${count(result[key])} ${COUNTS[key]}`).join(', ')}.`),
    result.notes.map((note) => hint(sentence(note))),
  ];
}

function dropZone(onChosen) {
  const name = h('strong', 'Choose a file, or drop it here');
  const onchange = ({target: {files: [file]}}) => file && fill(name, file.name) && onChosen(file);
  return h('label.drop', h('input', {type: 'file', name: 'file', required: true, onchange}), name,
    h('small', 'CSV, TSV, xlsx, JSON, JSON Lines, plain lines, or another tool\'s export'));
}

// `fields` add to the parameters. `onDone(project)` may return more to show.
export function uploadForm({submitLabel, fields, onChosen = () => null, onDone = () => null}) {
  const report = h('div.stack', {role: 'status'});
  const showProgress = (share) =>
    fill(report, meter(share, 'Upload'), hint(share < 1 ? `Sending: ${percent(share)}` : 'Importing…'));
  const send = async ({file, ...values}) => {
    const params = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ''));
    try {
      fill(report, summary(await upload('import', params, file, showProgress)), onDone(params.project));
    } catch (error) {
      fill(report, h('p.problem', error.message));
    }
  };
  const options = h('details', h('summary', 'How to read the file'),
    h('div.row', READ_OPTIONS.map(([name, label, placeholder = 'automatic']) =>
      field(label, h('input', {name, placeholder})))));
  return [form('stack', submitLabel, send, dropZone(onChosen), fields, options), report];
}
