// Pulse's readers, for the fuzzer. They refuse nothing: what is no longer of its format must be read as another.
import assert from 'node:assert';
import { PULSE_LIMITS } from '../../src/features/pulse/model/limits.ts';
import { digestOf } from '../../src/features/pulse/profile/digest.ts';
import { crashIn } from '../../src/features/pulse/profile/formats/errors.ts';
import { profileText } from '../../src/features/pulse/profile/profile-text.ts';
import { review } from '../../src/features/pulse/review/review.ts';
import { observation } from './pulse-observation.mjs';

const PROFILE_BYTES = 1024 * 1024;
const HISTORY_RUNS = 8;
const TABLE = 'Prices\n\nname,price,day\n"Lee, J",12.5,2030-01-07\nKim,0,2030-01-08\nAna,7,2030-01-09\nTotal,19.5,\n';

/** Profiles a text whole and as a sample, and has the rules compare it with the texts before. */
function profiler(name, isRead) {
  let [baselines, day] = [new Map(), 0];
  return (given) => {
    const text = given.slice(0, PULSE_LIMITS.profiledBytes);
    const half = text.length / 2;
    const [whole] = [[text], [text.slice(0, half), text.slice(half)]].map((pieces) => {
      const profile = { ...profileText(name, pieces, String), bytes: text.length, digest: digestOf(text) };
      assert(JSON.stringify(profile).length < PROFILE_BYTES, 'The profile is not bounded.');
      for (const { rows, present, filled, zeros } of profile.fields)
        assert(rows >= filled && present >= filled && filled >= zeros, 'Its counts do not add up.');
      return profile;
    });
    if (day % HISTORY_RUNS === 0) baselines = new Map();
    const sources = ['input', 'output'].map((side) => ({ side, name, profile: whole }));
    const seen = observation({ run: `${day}`, at: day++, sources, log: text.slice(0, 32 * 1024) });
    ({ baselines } = review([seen], { baselines, findings: [], hasStep: () => true }));
    return isRead(whole, text);
  };
}

const hasFields = ({ fields }) => fields.length > 0;

export const PROFILERS = {
  csv: {
    seeds: [TABLE, 'sep=;\nname;price\n;EUR\nLee;1.234,5\nKim;n/a\n', 'a\tb\n1\t"x\ny"\n'],
    parse: profiler('feed.csv', ({ fields }) => fields.some(({ name }) => name === 'price')),
  },
  stdout: { seeds: [TABLE, '```csv\nid,n\na,1\n```\n', '```json\n[1, 2]\n```'], parse: profiler('stdout', hasFields) },
  json: {
    seeds: [
      '{"at": "2030-01-07T09:00:00Z", "took": 3, "items": [{"a": [1.5, null], "b": {"c": "x"}}, {"a": NaN,}]} // end',
      '{"lee@example.com": {"n": [1]}, "2030-01-07": {"n": []}, "total": [2]}',
      '{"error": "-- none --", "errors": [{"code": [[1]]}], "status": {"text": 500}, "ok": false}',
    ],
    parse: profiler('feed.json', hasFields),
  },
  jsonl: { seeds: ['{"a": 1, "b": "x"}\n{"a": 0}\n\n[2]\n'], parse: profiler('feed.jsonl', hasFields) },
  html: {
    seeds: ['<!doctype html>\n<title> 503 Service Unavailable</title>\n<p>Mon, 7 Jan 2030 09:00:00 GMT, null</p>'],
    parse: profiler('page.html', ({ error }) => error !== undefined),
  },
  log: {
    seeds: [
      'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 7\n',
      'TypeError: x is null\n    at main (a.js:1:2)\n',
      'panic: nil\n\ngoroutine 1\n',
      "a.rb:1:in 'main': no (RuntimeError)\n",
      'bash: line 1: jq: command not found\n',
    ],
    parse: profiler('run.log', (_, text) => crashIn(text.slice(0, 32 * 1024)) !== undefined),
  },
};
