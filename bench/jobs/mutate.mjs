import { seeded } from './seeded.mjs';

const PIECES = [
  ...'{}[]()"\'\\:,.-?!*&|#%@`\n\t \0\ufeff\ud800é0',
  ...['${{', '}}', '"""', ': ', '- ', '<<: ', '*fetch', '&a ', 'null', '~', '1e999', '-1', '9007199254740993'],
  ...['__proto__', 'constructor', 'toString', '[]', '{}', 'true', '!!binary ', '!!set '],
];

/** A seeded source of damaged texts: it cuts, inserts, replaces words, and repeats a stretch up to `repeats` times. */
export function mutator(seed, repeats = 3000) {
  const random = seeded(seed);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (list) => list[below(list.length)];
  const once = (text) => {
    const from = below(text.length + 1);
    const to = from + below(8);
    const [head, middle, tail] = [text.slice(0, from), text.slice(from, to), text.slice(to)];
    const word = pick([...text.matchAll(/[\w./]+/g)]);
    const replaced = (by) => (word ? text.slice(0, word.index) + by + text.slice(word.index + word[0].length) : by);
    return pick([
      () => head + tail,
      () => head + pick(PIECES) + middle + tail,
      () => replaced(pick(PIECES)),
      () => replaced(pick(text.match(/\w+/g) ?? PIECES)),
      () => head + middle.repeat(pick([2, 2, 3, 50, repeats])) + tail,
    ])();
  };
  return (seeds) => Array.from({ length: pick([1, 1, 2, 4]) }).reduce(once, pick(seeds));
}
