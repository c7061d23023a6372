import { PROMPT, STDERR, STDIN, STDOUT } from '../../core/runs/evidence.ts';
import type { AttemptRecord } from '../../core/runs/run-history.ts';
import type { Evidence } from '../../host/evidence/evidence.ts';
import { type Fact, jsonFacts, shortHash, textFacts } from './facts.ts';

const RECORDS = [
  ['input', STDIN],
  ['input', PROMPT],
  ['output', STDOUT],
  ['output', STDERR],
] as const;

/** What an attempt was given, and what it made. */
export function attemptFacts(evidence: Evidence, run: string, { dir, agent, inputs, result }: AttemptRecord): Fact[] {
  const records = RECORDS.flatMap(([aspect, name]): Fact[] => {
    const file = result?.records[name];
    if (!file) return [];
    const content = { ...file, path: evidence.path(dir, name), masked: file.masked === true };
    return [{ aspect, name, content: aspect === 'input' ? { ...content, ownRun: run } : content }];
  });
  const files = Object.entries(result?.files ?? {}).map(([name, file]): Fact => {
    const path = evidence.shownPath(dir, name, file);
    const content = { bytes: file.bytes, hash: file.hash, path, masked: file.masked !== undefined };
    return { aspect: 'output', name: `out/${name}`, content };
  });
  const read = inputs.map(({ type, name, hash }) => [type === 'step' ? `step ${name}` : name, shortHash(hash)]);
  return [
    ...textFacts('result', { 'exit code': result?.exitCode, concerns: result?.concerns.join('\n') || null }),
    ...textFacts('definition', { agent }),
    ...textFacts('input', { ...Object.fromEntries(read), commit: result?.checkout?.base }),
    ...records,
    ...files,
    ...jsonFacts('output', 'metrics.', result?.metrics),
  ];
}
