// Finds classes by what somebody types: "credit limit", "limit" and "cl" all find credit_limit.

const wordsOf = (text) =>
  text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').normalize('NFKD').replace(/[\u0300-\u036f]/g, '').toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) || [];

const startsAll = (typed, words) => typed.every((part) => words.some((word) => word.startsWith(part)));

// Whether the letters are starts of some of the words, in their order.
function abbreviates(letters, words) {
  const reached = new Set([0]);
  for (const word of words) {
    for (const from of [...reached]) {
      for (let n = 0; n < word.length && word[n] === letters[from + n]; n++) {
        reached.add(from + n + 1);
      }
    }
  }
  return reached.has(letters.length);
}

// The ways in which a class can match, the best first.
function testsFor(text) {
  const typed = wordsOf(text);
  const [letters, lower] = [typed.join(''), text.toLowerCase()];
  const literal = [({name}) => name === text, ({name}) => name.toLowerCase() === lower];
  const within = ({name}) => name.toLowerCase().includes(lower);
  return typed.length === 0 ? [...literal, within] : [
    ...literal,
    ({joined}) => joined === letters,
    ({joined}) => joined.startsWith(letters),
    ({words}) => startsAll(typed, words),
    ({words}) => abbreviates(letters, words),
    (entry) => within(entry) || entry.joined.includes(letters),
    ({meaning}) => startsAll(typed, meaning),
  ];
}

// Returns (text, order) => the names that match, best first. Equally good ones keep their `order`.
export function classFinder(descriptions = new Map()) {
  const entries = new Map();
  const entryOf = (name) => {
    if (!entries.has(name)) {
      const words = wordsOf(name);
      entries.set(name, {name, words, joined: words.join(''), meaning: wordsOf(descriptions.get(name) || '')});
    }
    return entries.get(name);
  };
  return (text, order) => {
    const tests = testsFor(text.trim());
    const found = tests.map(() => []);
    for (const name of order) {
      const rank = tests.findIndex((test) => test(entryOf(name)));
      if (rank >= 0) {
        found[rank].push(name);
      }
    }
    return found.flat();
  };
}

// Whether they differ only in case and in what stands between their words.
export function isSameName(a, b) {
  const plain = (name) => name.toLowerCase().replace(/[\s_-]+/g, ' ');
  return plain(a) === plain(b);
}
