// A form with which an owner overrules the votes on an item.
import {call} from '../kit/api.js';
import {h} from '../kit/dom.js';
import {classesOf} from '../kit/format.js';
import {ownName} from '../kit/session.js';
import {form, select, toast} from '../kit/widgets.js';

function control({task, classes}, label) {
  const properties = {required: true, 'aria-label': 'Label'};
  if (task === 'regress') {
    return h('input', {...properties, type: 'number', step: 'any', value: classesOf(label).join('')});
  }
  const given = classesOf(label);
  const element = select({...properties, multiple: task === 'multilabel'}, [...new Set([...classes, ...given])]);
  element.selectedIndex = -1;
  [...element.options].filter((option) => given.includes(option.value)).forEach((option) => {
    option.selected = true;
  });
  return element;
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
