// How an owner overrules the votes on an item.
import {call} from '../kit/api.js';
import {fill, h} from '../kit/dom.js';
import {classFinder, isSameName} from '../kit/finder.js';
import {classesOf, descriptionsOf, sentence} from '../kit/format.js';
import {ownerName} from '../kit/session.js';
import {ask, className, form, hint, toast} from '../kit/widgets.js';

export async function rule(project, id, label) {
  const {notice} = await call('label', {project, annotator: ownerName(), final: true, labels: [{id, label}]});
  toast(`The label is set. ${notice ? `${sentence(notice)}.` : 'The next round will learn from it.'}`);
}

const scoreInput = (label, autofocus = false) =>
  h('input', {required: true, autofocus, 'aria-label': 'Label', type: 'number', step: 'any', value: classesOf(label).join('')});

function control({task, classes}, label) {
  if (task === 'regress') {
    return scoreInput(label);
  }
  const given = classesOf(label);
  const multiple = task === 'multilabel';
  const options = [...new Set([...classes, ...given])].map((name) =>
    h('option', {value: name, defaultSelected: given.includes(name)}, name));
  const prompt = !multiple && given.length === 0 && h('option', {value: ''}, 'Choose…');
  return h('select', {'aria-label': 'Label', multiple, required: !multiple}, prompt, options);
}

export function fixForm(settings, item, onFixed) {
  const input = control(settings, item.label);
  const fix = async () => {
    const label = input.multiple ? [...input.selectedOptions].map((option) => option.value) : input.value;
    await rule(settings.project, item.id, label);
    await onFixed(label);
  };
  return form('row.fix', 'Set label', fix, input);
}

function classPicker(settings, label) {
  const several = settings.task === 'multilabel';
  const chosen = new Set(classesOf(label));
  const find = classFinder(descriptionsOf(settings));
  const list = h('div.picker');
  const choose = (name, isOn) => {
    if (!several) {
      chosen.clear();
    }
    chosen[isOn ? 'add' : 'delete'](name);
  };
  const draw = () => {
    const typed = input.value.trim();
    const names = [...new Set([...chosen, ...settings.classes])];
    const found = typed ? find(typed, names) : names;
    const fresh = typed && !settings.closed && !found.some((name) => isSameName(name, typed)) ? [typed] : [];
    fill(list, [...found, ...fresh].map((name) => h('label.check',
      h('input', {type: several ? 'checkbox' : 'radio', name: 'class', required: !several, checked: chosen.has(name),
        onchange: ({target}) => choose(name, target.checked)}),
      className(name), fresh.includes(name) && h('small', 'new'))));
  };
  // Enter takes the first match, and only a second one sends the form.
  const onkeydown = (event) => {
    const first = list.querySelector('input');
    if (event.key === 'Enter' && input.value.trim() && first && !first.checked) {
      event.preventDefault();
      first.click();
    }
  };
  const input = h('input', {type: 'search', placeholder: 'Find a class', 'aria-label': 'Find a class', autofocus: true,
    oninput: draw, onkeydown});
  draw();
  return {content: [input, list], value: () => (several ? [...chosen] : [...chosen][0])};
}

// `work` gets a class, a list of them, or a score's text.
export function askLabel(title, settings, label, work) {
  const score = settings.task === 'regress' && scoreInput(label, true);
  const {content, value} = score ? {content: score, value: () => score.value} : classPicker(settings, label);
  const send = () => value() !== undefined ? work(value()) :
    Promise.reject(Object.assign(new Error('choose one of the classes'), {code: 'input'}));
  ask(title, 'Set label', send, hint('Your label is final: it overrules the votes, which stay in the history.'), content);
}
