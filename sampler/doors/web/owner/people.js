// Inviting annotators, following them, and taking an invitation back.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {ago, hasClasses} from '../kit/format.js';
import {invitation} from '../kit/session.js';
import {button, card, field, form, hint, table, toast} from '../kit/widgets.js';
import {annotatorsCard, questionsCard} from './standing.js';

const isLoopback = () => /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

function linkBox(annotator, token) {
  const link = h('input', {readOnly: true, value: invitation(token), 'aria-label': 'Link', onfocus: () => link.select()});
  const copy = () => navigator.clipboard.writeText(link.value).then(() => toast('Copied'));
  return h('div.detail',
    h('p', 'Send this to ', quote('b', annotator), '. It is shown only once.'),
    h('div.row.fix', link, window.isSecureContext && button('Copy', copy)),
    isLoopback() && hint('This address opens only on this machine. For people elsewhere, serve with TLS or behind a proxy.'));
}

export async function peoplePage({project, settings}) {
  const [list, link] = [h('div.invitations'), h('div.stack', {role: 'status'})];
  const refresh = async () => {
    const {tokens} = await call('token_list', {project});
    const holders = tokens.filter((token) => token.annotator);
    const revoke = ({id}) => button('Revoke', () => call('token_revoke', {id}).then(refresh), 'quiet');
    fill(list, holders.length === 0 ? hint('Nobody has been invited yet.') : table([
      ['Name', (holder) => quote('span', holder.annotator)],
      ['Invited', (holder) => h('span.hint', ago(holder.created))],
      ['', revoke, 'number'],
    ], holders));
  };
  await refresh();

  const name = h('input', {name: 'name', required: true, pattern: '.*\\S.*', maxLength: 60, autocomplete: 'off'});
  const invite = async () => {
    const {annotator, token} = await call('token_create', {role: 'annotator', project, annotator: name.value.trim()});
    name.value = '';
    await refresh();
    fill(link, linkBox(annotator, token));
  };
  // A best-worst task lists its annotators with its scores.
  const isLabeling = settings.task !== 'scaling';
  const invitations = [
    card('Invite an annotator', hint('The link opens this project alone, and shows nobody else\'s labels.'),
      form('row', 'Make a link', invite, field('Name', name)), link),
    card('Invitations', list),
  ];
  return h('div.columns.even', !isLabeling ? invitations : [h('div.stack', invitations),
    h('div.stack', await Promise.all([annotatorsCard(project), hasClasses(settings) && questionsCard(project)]))]);
}
