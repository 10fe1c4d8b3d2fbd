// A form with which an owner overrules the votes on an item.
import {call} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {classesOf} from '../kit/format.js';
import {ownName} from '../kit/session.js';
import {form, toast} from '../kit/widgets.js';

function control({task, classes}, label) {
  const properties = {required: true, 'aria-label': 'Label'};
  if (task === 'regress') {
    return h('input', {...properties, type: 'number', step: 'any', value: classesOf(label).join('')});
  }
  const given = classesOf(label);
  const multiple = task === 'multilabel';
  const options = [...new Set([...classes, ...given])].map((name) =>
    h('option', {value: name, defaultSelected: given.includes(name)}, name));
  const prompt = !multiple && given.length === 0 && h('option', {value: ''}, 'Choose…');
  return h('select', {...properties, multiple, required: !multiple}, prompt, options);
}

export function fixForm(settings, item, onFixed) {
  const input = control(settings, item.label);
  const fix = async () => {
    const label = input.multiple ? [...input.selectedOptions].map((option) => option.value) : input.value;
    await call('label', {project: settings.project, annotator: ownName() || 'owner', final: true,
      labels: [{id: item.id, label}]});
    toast('The label is set. The next round will learn from it.');
    await onFixed(label);
  };
  return form('row.fix', 'Set label', fix, input);
}
