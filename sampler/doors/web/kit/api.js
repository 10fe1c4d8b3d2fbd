// The server's operations and files. Addresses are relative, so a proxy may add a prefix.
import {token} from './session.js';

const RETRY_PAUSES_MS = [200, 500, 1000, 2000, 3000];

const failure = (code, message) => Object.assign(new Error(message), {code});
const unreachable = () => failure('unavailable', 'the server cannot be reached');
const authorization = () => (token() ? {Authorization: `Bearer ${token()}`} : {});

function resultOf(status, body) {
  if (status === 200 && body) {
    return body;
  }
  const {code, message} = (body && body.error) || unreachable();
  throw failure(status === 401 ? 'unauthorized' : code, message);
}

async function send(path, options) {
  try {
    return await fetch(path, {...options, headers: {...options.headers, ...authorization()}});
  } catch (error) {
    throw unreachable();
  }
}

// A whole number past 2^53, such as an id in metadata, would be rounded.
const keepDigits = (key, value, {source} = {}) =>
  (Number.isInteger(value) && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? JSON.rawJSON(source) : value);
export const parseJson = (text) => JSON.parse(text, /\d{16}/.test(text) ? keepDigits : null);

const read = async (response) => resultOf(response.status, await response.text().then(parseJson).catch(() => null));

// Tries again while the server is away. The key makes the call take effect once.
export async function call(op, params = {}) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join('-');
  const headers = {'Content-Type': 'application/json', 'Idempotency-Key': key};
  const request = {method: 'POST', headers, body: JSON.stringify(params)};
  for (let attempt = 0; ; attempt++) {
    try {
      return await read(await send(`v1/${op}`, request));
    } catch (error) {
      if (error.code !== 'unavailable' || attempt === RETRY_PAUSES_MS.length) {
        throw error;
      }
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_PAUSES_MS[attempt]));
  }
}

// fetch() cannot report an upload's progress.
export async function upload(route, params, file, onProgress) {
  const request = new XMLHttpRequest();
  request.open('POST', `v1/files/${route}?${new URLSearchParams({...params, name: file.name})}`);
  request.responseType = 'json';
  Object.entries(authorization()).forEach((header) => request.setRequestHeader(...header));
  request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  return resultOf(request.status, request.response);
}

export function saveAs(name, blob) {
  const link = Object.assign(document.createElement('a'), {download: name, href: URL.createObjectURL(blob)});
  link.click();
  URL.revokeObjectURL(link.href);
}

// Saves the file, and returns the server's notes on what its format lost.
export async function download(route, params) {
  const response = await send(`v1/files/${route}?${new URLSearchParams(params)}`, {});
  if (!response.ok) {
    await read(response);
  }
  const name = decodeURIComponent(response.headers.get('Content-Disposition').split("''")[1]);
  saveAs(name, await response.blob());
  return JSON.parse(response.headers.get('Cartal-Notes'));
}

// The values that a file route's parameter takes, as the server states them.
export async function choicesOf(route, name) {
  const {paths} = await read(await send('openapi.json', {}));
  const [method] = Object.values(paths[`/v1/files/${route}`]);
  return method.parameters.find((parameter) => parameter.name === name).schema.enum;
}
