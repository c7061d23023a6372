// Faults that people report in data feeds. Each takes one run's records, the feed's columns by role and the feed's
// earlier versions. It returns new records, the file's new text, or nothing if it does not apply to the feed.
import { random } from '../feeds.mjs';

const read = (record, path) =>
  path in record ? record[path] : path.split('.').reduce((inner, key) => inner?.[key], record);
function written(record, path, value) {
  if (path in record || !path.includes('.')) return { ...record, [path]: value };
  const [key, ...rest] = path.split('.');
  return { ...record, [key]: written(record[key], rest.join('.'), value) };
}

/** Changes the filled cells of one column, in all rows or in a share of them. */
const cells =
  (role, change, share = 1) =>
  (records, { [role]: column }) =>
    column &&
    records.map((record, row) => {
      const value = read(record, column);
      return value === '' || value === null || row % 10 >= share * 10
        ? record
        : written(record, column, change(value, row, records, column));
    });
const numbers = (change, share) =>
  cells('number', (value) => (typeof value === 'string' ? `${change(Number(value))}` : change(value)), share);
const dates = (change) =>
  cells('time', (value) =>
    value.replace(/^(\d{4})([-/])(\d\d)\2(\d\d)/, (_, year, mark, month, day) => change(year, month, day, mark)),
  );
const fromRow = (role, rowFor) =>
  cells(role, (_, row, records, column) => read(records[rowFor(row, records.length)], column));
const swap =
  (a, b) =>
  (records, { [a]: left, [b]: right }) =>
    left &&
    right &&
    records.map((record) => written(written(record, left, read(record, right)), right, read(record, left)));
const anyRow = (row, rows) => Math.floor(random(row)() * rows);
const asTime = (value) =>
  new Date(`${value.replaceAll('/', '-').replace(' ', 'T').replace(/Z$/, '')}${value.length > 10 ? 'Z' : ''}`);

/** The kinds that were looked at while the method's thresholds were set. */
export const TUNED_FAULTS = {
  'half the rows are missing': (records) => records.slice(0, records.length >> 1),
  'the last fifth of the rows is missing': (records) => records.slice(0, records.length * 0.8),
  'three rows are left': (records) => records.length > 6 && records.slice(0, 3),
  'every row comes twice': (records) => [...records, ...records],
  'a page is repeated': (records) => [...records, ...records.slice(0, records.length / 5)],
  'the largest category is lost': (records, { category }) => {
    const size = (value) => records.filter((record) => read(record, category) === value).length;
    const [largest] = category
      ? [...new Set(records.map((record) => read(record, category)))].sort((a, b) => size(b) - size(a))
      : [];
    return category && records.filter((record) => read(record, category) !== largest);
  },
  'an old version is served again': (_, __, earlier) => earlier.text(20),
  'the last version is served again': (_, __, earlier) => earlier.text(1),
  'the download is cut off': (_, __, earlier) => earlier.text(0).slice(0, earlier.text(0).length * 0.93),
  'a unit changes a hundredfold': numbers((value) => value * 100),
  'a unit changes in a third of the rows': numbers((value) => value * 1000, 0.3),
  'kilograms become pounds': numbers((value) => Number((value * 2.2046).toFixed(2))),
  'the sign flips': numbers((value) => -value),
  'numbers are rounded to whole ones': numbers(Math.round),
  'a fifth of the numbers are zero': numbers(() => 0, 0.2),
  'a sentinel stands in for numbers': numbers(() => -999, 0.2),
  'numbers get a decimal comma': cells('number', (value) =>
    `${value}`.includes('.') ? `${value}`.replace('.', ',') : value,
  ),
  'a number column is shuffled': fromRow('number', anyRow),
  'a number column is frozen': (records, { number, key }, earlier) => {
    const before = new Map(key && earlier.records(1).map((record) => [read(record, key), record]));
    return (
      number &&
      key &&
      records.map((record) => written(record, number, read(before.get(read(record, key)) ?? record, number)))
    );
  },
  'a third of a column is blank': cells('text', () => null, 0.3),
  'placeholders stand in for values': cells('text', () => 'undefined', 0.4),
  'a default stands in for values': cells('text', () => 'Other', 0.4),
  'text is cut to five characters': cells('text', (value) => value.slice(0, 5)),
  'text is wrongly decoded': cells('text', (value) => value.replace(/e/i, 'Ã©')),
  'text gains a trailing space': cells('text', (value) => `${value} `),
  'a text column is shifted by a row': fromRow('text', (row, rows) => (row + 1) % rows),
  'a category changes its case': cells('category', (value) =>
    value === value.toUpperCase() ? value.toLowerCase() : value.toUpperCase(),
  ),
  'two text columns change places': swap('text', 'category'),
  'dates change their format': dates((year, month, day) => `${month}/${day}/${year}`),
  'day and month are swapped': dates((year, month, day, mark) => [year, day, month].join(mark)),
  'dates are a year behind': dates((year, month, day, mark) => [year - 1, month, day].join(mark)),
};

/** The kinds that were first run once the thresholds were fixed. */
export const HELD_OUT_FAULTS = {
  'every third row is missing': (records) => records.filter((_, row) => row % 3 > 0),
  'a join repeats records with other values': (records, { number }) =>
    number &&
    records.flatMap((record, row) => [
      record,
      written(record, number, read(records[anyRow(row, records.length)], number)),
    ]),
  'the first page comes in place of the second': (records) =>
    records.map((_, row) => records[row % Math.ceil(records.length / 2)]),
  'the header is repeated in the data': (records, _, { format }) =>
    format === 'csv' &&
    records.toSpliced(records.length >> 1, 0, Object.fromEntries(Object.keys(records[0]).map((name) => [name, name]))),
  'numbers are in thousands': numbers((value) => value / 1000),
  'the currency changes by a third': numbers((value) => Number((value * 1.35).toFixed(2))),
  'Celsius becomes Fahrenheit': numbers((value) => Number((value * 1.8 + 32).toFixed(1))),
  'the sign flips in a third of the rows': numbers((value) => -value, 0.3),
  'a default number stands in for a third': numbers(() => 1, 0.3),
  'a third of the numbers gain a currency sign': cells('number', (value) => `$${value}`, 0.3),
  'two number columns change places': swap('number', 'other'),
  'a column is copied over another': (records, { text, category }) =>
    text && category && records.map((record) => written(record, text, read(record, category))),
  'text is wrapped in markup': cells('text', (value) => `<b>${value}</b>`),
  'text is percent-encoded': cells('text', encodeURIComponent),
  'text is lower-cased in a third of the rows': cells('text', (value) => value.toLowerCase(), 0.3),
  'categories become codes': cells(
    'category',
    (value) => `C${[...value].reduce((sum, letter) => sum + letter.charCodeAt(0), 0)}`,
  ),
  'a category column is shuffled': fromRow('category', anyRow),
  'keys gain a prefix': cells('key', (value) => (typeof value === 'number' ? value : `0${value}`)),
  'times become epoch seconds': cells('time', (value) => asTime(value).getTime() / 1000),
  'times move by eight hours': cells('time', (value) => {
    const moved = new Date(asTime(value).getTime() + 8 * 3_600_000).toISOString();
    return value.length > 10 ? value.replace(/\d/g, (digit, at) => (at < 16 ? moved[at] : digit)) : value;
  }),
  'a third of the dates are 1970': cells('time', (value) => value.replace(/^\d{4}(.)\d\d.\d\d/, '1970$101$101'), 0.3),
};
