// Inviting annotators, and taking an invitation back.
import {call} from '../kit/api.js';
import {fill, h, quote} from '../kit/dom.js';
import {ago, count} from '../kit/format.js';
import {invitation} from '../kit/session.js';
import {button, card, field, form, hint, table, toast} from '../kit/widgets.js';

const isLoopback = () => /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);

function linkBox(annotator, token) {
  const link = h('input', {readOnly: true, value: invitation(token), 'aria-label': 'Link', onfocus: () => link.select()});
  const copy = () => navigator.clipboard.writeText(link.value).then(() => toast('Copied'));
  return h('div.detail',
    h('p', 'Send this to ', quote('b', annotator), '. It is shown only once.'),
    h('div.row.fix', link, window.isSecureContext && button('Copy', copy)),
    isLoopback() && hint('This address opens only on this machine. For people elsewhere, serve with TLS or behind a proxy.'));
}

export async function peoplePage({project}) {
  const [list, link] = [h('div'), h('div.stack', {role: 'status'})];
  const withProgress = async (token) => ({...await call('progress', {project, annotator: token.annotator}), ...token});
  const refresh = async () => {
    const {tokens} = await call('token_list', {project});
    const holders = await Promise.all(tokens.filter((token) => token.annotator).map(withProgress));
    const revoke = ({id}) => button('Revoke', () => call('token_revoke', {id}).then(refresh), 'quiet');
    fill(list, holders.length === 0 ? hint('Nobody has been invited yet.') : table([
      ['Name', (holder) => quote('span', holder.annotator)],
      ['Invited', (holder) => h('span.hint', ago(holder.created))],
      ['Answers', (holder) => count(holder.answers), 'number'],
      ['Skips', (holder) => count(holder.skips), 'number'],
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
  return h('div.columns.even',
    card('Invite an annotator', hint('The link opens this project alone, and shows nobody else\'s labels.'),
      form('row', 'Make a link', invite, field('Name', name)), link),
    card('Invitations', list));
}
