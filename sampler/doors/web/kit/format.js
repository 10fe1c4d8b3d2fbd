// Numbers, times and labels as people read them.

const NONE = '–';

export const count = (n) => n.toLocaleString('en');
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;
export const decimal = (x, digits = 2) => (Number.isFinite(x) ? x.toFixed(digits) : NONE);
export const percent = (share) => (Number.isFinite(share) ? `${Math.round(100 * share)}%` : NONE);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const lines = (text) => text.split('\n').map((line) => line.trim()).filter(Boolean);

export const hasClasses = ({task}) => task === 'classify' || task === 'multilabel';

// A label is a class, a list of them, a score or null.
export const classesOf = (label) => (label === null ? [] : [label].flat().map(String));
export const labelText = (label) => classesOf(label).join(', ') || NONE;

export const descriptionsOf = (settings) => new Map(Object.entries(settings.descriptions || {}).filter(([, text]) => text));
export const valueText = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  const units = [['day', 86400], ['hour', 3600], ['minute', 60]];
  const [unit, length] = units.find((each) => seconds >= each[1]) || [];
  return unit ? `${plural(Math.floor(seconds / length), unit)} ago` : 'just now';
}
