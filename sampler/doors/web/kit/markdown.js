// A project's guidelines as elements. The server reads the Markdown; see guidelines.c.
import {call} from './api.js';
import {h} from './dom.js';

const BLOCKS = /^(p|li|ul|ol|h\d|blockquote|table)$/;

export async function renderedGuidelines(project) {
  const {steps} = await call('guidelines', {project});
  const open = [h('div.markdown')];
  for (const step of steps) {
    const parent = open[open.length - 1];
    if (step === null) {
      open.pop();
    } else if (typeof step === 'string') {
      parent.append(step);
    } else {
      const {tag, href, start} = step;
      open.push(parent.appendChild(h(tag, {
        ...(BLOCKS.test(tag) && {dir: 'auto'}),
        ...(href && {href, target: '_blank', rel: 'noopener noreferrer'}),
        ...(tag === 'ol' && {start}),
      })));
    }
  }
  return open[0];
}
