// What the browser remembers. A tab keeps its own token, so that an owner can try an invitation
// in one tab and stay the owner in another.

const TOKEN = 'cartal.token';
const NAME = 'cartal.name';
const SHOWN = 'cartal.shown';

export function token() {
  if (sessionStorage.getItem(TOKEN) === null) {
    sessionStorage.setItem(TOKEN, localStorage.getItem(TOKEN) || '');
  }
  return sessionStorage.getItem(TOKEN);
}

export function setToken(value) {
  sessionStorage.setItem(TOKEN, value);
  localStorage.setItem(TOKEN, value);
}

// The name on an owner's own labels. An annotator's comes with their token.
export const ownName = () => localStorage.getItem(NAME);
export const ownerName = () => ownName() || 'owner';
export const setOwnName = (name) => localStorage.setItem(NAME, name);

// The id of the item on the desk, which is to be there again after a reload.
export const lastShown = () => sessionStorage.getItem(SHOWN);
export const setLastShown = (id) => sessionStorage.setItem(SHOWN, id);

// The token is in the fragment, which browsers send to no server.
export const invitation = (secret) => `${location.origin}${location.pathname}#token=${secret}`;

export function acceptInvitation() {
  const found = /^#token=(\w+)/.exec(location.hash);
  if (found) {
    setToken(found[1]);
    history.replaceState(null, '', '#/');
  }
}
