// The parts that pages are made of.
import {fill, h, quote} from './dom.js';
import {sentence, valueText} from './format.js';

const TOAST_MS = 4000;
const POLL_MS = 1500;

export function toast(message, tone = 'plain') {
  const element = h(`div.toast.${tone}`, sentence(message));
  fill(document.getElementById('toasts'), element);
  setTimeout(() => element.remove(), tone === 'bad' ? 2 * TOAST_MS : TOAST_MS);
}

// Runs `work` with the control disabled. The app shows whatever it throws.
async function holding(control, work) {
  control.disabled = true;
  try {
    await work();
  } finally {
    control.disabled = false;
  }
}

export const button = (label, work, kind = 'plain') =>
  h(`button.${kind}`, {type: 'button', onclick: (event) => holding(event.currentTarget, work)}, label);

// `work` gets the fields' values by name.
export function form(selector, submitLabel, work, ...fields) {
  const submit = h('button.primary', {type: 'submit'}, submitLabel);
  const onsubmit = (event) => {
    event.preventDefault();
    return holding(submit, () => work(Object.fromEntries(new FormData(event.target))));
  };
  return h(`form.${selector}`, {onsubmit}, fields, submit);
}

export const field = (label, control, hint) =>
  h('label.field', h('span', label), control, hint && h('small', hint));

export const checkbox = (label, name, checked = false) =>
  h('label.check', h('input', {type: 'checkbox', name, checked}), label);

// Each option is a value, or [value, label].
export function select(properties, options) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return h('select', properties, pairs.map(([value, label]) => h('option', {value}, label)));
}

export const card = (title, ...content) => h('section.card', h('h2', title), content);
export const hint = (...content) => h('p.hint', content);
export const badge = (text, tone = text) => h('span.badge', {'data-tone': tone}, text);
export const empty = (title, ...content) => h('div.empty', h('h2', title), content);

// A long name breaks after its separators.
export const className = (name) => quote('span.name', name.split(/([_/.:]+)/).map((part, i) => [part, i % 2 === 1 && h('wbr')]));

export function metadataList(metadata = {}) {
  const entries = Object.entries(metadata).filter(([, value]) => value !== null && value !== '');
  return entries.length > 0 &&
    h('dl.metadata', entries.map(([key, value]) => h('div', quote('dt', key), quote('dd', valueText(value)))));
}

export const meter = (share, label) =>
  h('div.meter', {role: 'progressbar', 'aria-label': label, 'aria-valuenow': Math.round(100 * share) || 0},
    h('div', {style: {width: `${100 * share || 0}%`}}));

// Each is [name, value, remark].
export const figures = (...entries) =>
  h('dl.figures', entries.map(([name, value, remark]) =>
    h('div', h('dt', name), h('dd', value, remark && h('small', remark)))));

// Each column is [heading, row => content, class].
export function table(columns, rows) {
  const cells = (tag, content) =>
    h('tr', columns.map((column) => h(tag, {className: column[2] || ''}, content(column))));
  return h('div.table', h('table',
    h('thead', cells('th', (column) => column[0])),
    h('tbody', rows.map((row) => cells('td', (column) => column[1](row))))));
}

export function dialog(title, ...content) {
  const close = h('button.quiet', {type: 'button', onclick: () => element.close()}, 'Close');
  const element = h('dialog', {onclose: () => element.remove()}, h('header', h('h2', title), close), content);
  document.body.append(element);
  element.showModal();
  return element;
}

// A dialog with one form, which closes once `work` has succeeded. A refusal is shown in it.
export function ask(title, submitLabel, work, ...fields) {
  const problem = h('p.problem', {hidden: true, role: 'alert'});
  const submit = async (values) => {
    try {
      await work(values);
      element.close();
    } catch (error) {
      if (typeof error.code !== 'string' || error.code === 'unauthorized') {
        throw error;
      }
      fill(problem, `${sentence(error.message)}.`).hidden = false;
    }
  };
  const element = dialog(title, form('stack', submitLabel, submit, fields, problem));
  return element;
}

// Draws what `load` gives, and again whenever that changes, until `signal` ends the page. Returns
// a function that looks at once.
export async function live(signal, load, draw) {
  let drawn = null;
  const refresh = async () => {
    const data = await load();
    if (JSON.stringify(data) !== drawn) {
      drawn = JSON.stringify(data);
      draw(data);
    }
  };
  const poll = async () => {
    if (signal.aborted) {
      return;
    }
    if (!document.hidden) {
      await refresh().catch((error) => signal.aborted || toast(error.message, 'bad'));
    }
    setTimeout(poll, POLL_MS);
  };
  await refresh();
  setTimeout(poll, POLL_MS);
  return refresh;
}
