// Whose answers count, and the questions that test them.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {count, labelText, percent, plural, sentence} from '../kit/format.js';
import {address} from '../kit/routes.js';
import {ask, badge, button, card, checkbox, className, field, form, hint, table, toast} from '../kit/widgets.js';

export const STANDINGS =
  {active: 'done', trusted: 'done', testing: 'running', failed: 'failed', excluded: 'failed', stopped: 'failed'};

export async function annotatorsCard(project) {
  const [list, outcome] = [h('div.annotators'), h('div.stack', {role: 'status'})];
  const change = async (op, params) => {
    const {notice} = await call(op, {project, ...params});
    fill(outcome, Boolean(notice) && h('p.outcome', `${sentence(notice)}.`));
    await draw();
  };
  const exclude = ({annotator, answers}) =>
    ask(['Exclude ', quote('span', annotator), '?'], 'Exclude',
      ({keep}) => change('annotator_exclude', {annotator, keep_labels: Boolean(keep)}),
      hint(`They get no more items. Their ${plural(answers, 'answer')} will be set aside, and others get those items. ` +
        'Admitting them again reverses that.'),
      checkbox('Let their answers go on counting', 'keep'));
  const action = (person) => (STANDINGS[person.standing] === 'failed' ?
    button('Admit', () => change('annotator_admit', {annotator: person.annotator}), 'quiet') :
    button('Exclude…', () => exclude(person), 'quiet'));
  const answers = ({annotator, answers: n, set_aside: aside}) =>
    [h('a', {href: address(project, 'items', {by: annotator})}, count(n)), aside > 0 && hint(`${count(aside)} set aside`)];

  async function draw() {
    const {annotators} = await call('annotators', {project});
    const share = (key, heading) =>
      annotators.some((person) => Number.isFinite(person[key])) && [heading, (person) => percent(person[key]), 'number minor'];
    fill(list, annotators.length === 0 ? hint('Nobody has labeled yet.') : table([
      ['Name', (person) => [quote('p', person.annotator), badge(person.standing, STANDINGS[person.standing])]],
      ['Answers', answers, 'number'],
      ['Skips', (person) => count(person.skips), 'number'],
      share('test', 'Test'),
      share('checks', 'Checks'),
      ['', action, 'number'],
    ].filter(Boolean), annotators));
  }

  await draw();
  return card('Annotators', outcome, list);
}

export async function questionsCard(project) {
  const content = h('div.stack.questions');
  const set = (params) => call('questions_set', {project, ...params}).then(draw);

  function draw({questions, pass, check_every: every}) {
    const drop = (gone) => set({[gone.kind === 'test' ? 'test' : 'checks']:
      questions.filter((each) => each.kind === gone.kind && each !== gone).map(({id}) => id)});
    const save = (values) => set({pass: values.pass / 100, check_every: Number(values.every)}).then(() => toast('Saved'));
    const number = (name, value, limits) => h('input', {type: 'number', name, value, required: true, ...limits});
    fill(content,
      hint('Annotators answer a test before they start, and meet hidden checks as they work. To add questions, select ',
        h('a', {href: address(project, 'items', {state: 'labeled'})}, 'labeled items'), '.'),
      questions.length > 0 && [
        form('row', 'Save', save,
          field('Pass mark, in %', number('pass', Number((100 * pass).toPrecision(6)), {min: 0, max: 100, step: 'any'})),
          field('One check in', number('every', every, {min: 1}))),
        table([
          ['Text', (each) => quote('span', each.text)],
          ['Answer', (each) => className(labelText(each.label)), 'label'],
          ['', (each) => badge(each.kind, 'plain'), 'minor'],
          ['', (each) => button('Drop', () => drop(each), 'quiet'), 'number'],
        ], questions),
      ]);
  }

  draw(await call('questions', {project}));
  return card('Test and checks', content);
}
