import { sha256 } from '../../core/hash.ts';
import { sourcesOf } from '../../core/next/consent/sources.ts';
import { expandGroupVisit } from '../../core/next/lookup.ts';
import { outputOf, type Visit } from '../../core/next/state.ts';
import { type InputFingerprint, STDOUT } from '../../core/runs/evidence.ts';
import type { TaskStep } from '../../core/workflow/workflow.ts';
import { hashFiles, namedFiles } from '../../host/project/workflows/step-files.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { readPatterns } from './paths.ts';

/** The hashes of finished visits are cached, because every pass of one loop may refer to all the output of another. */
const outputHashCache = new WeakMap<Visit, string | null>();

/** Fingerprints what an attempt is given: `reads`, the data files that its command names, and the steps it refers to. */
export async function fingerprintInputs(
  run: ActiveRun,
  visit: Visit<TaskStep>,
  cwd: string,
): Promise<InputFingerprint[]> {
  const { step } = visit;
  const reads = readPatterns(run, visit);
  const declaredCode = await hashFiles(run.folder, step.code);
  const files = await hashFiles(run.folder, [...reads, ...namedFiles(step, run.folder, cwd).data]);
  const inputs = Object.entries(files)
    .filter(([name]) => !Object.hasOwn(declaredCode, name))
    .map(([name, hash]): InputFingerprint => ({ type: 'file', name, hash }));

  for (const source of sourcesOf(run.state, visit)) {
    const hash = hashOfOutputs(source);
    if (hash) inputs.push({ type: 'step', name: source.step.address, hash });
  }
  return inputs;
}

/** One hash of all that a visit has output. Null if it has no output. */
export function hashOfOutputs(visit: Visit): string | null {
  const known = outputHashCache.get(visit);
  if (known !== undefined) return known;
  const outputs = expandGroupVisit(visit).flatMap(outputHashes);
  const hash = outputs.length > 0 ? sha256(JSON.stringify(outputs)) : null;
  if (visit.status === 'succeeded') outputHashCache.set(visit, hash);
  return hash;
}

function outputHashes(visit: Visit): unknown[] {
  switch (visit.kind) {
    case 'run':
    case 'agent': {
      const result = outputOf(visit)?.result;
      const cuts = result?.stdoutCuts ? [result.stdoutCuts.hash] : [];
      return result ? [[result.records[STDOUT]?.hash, result.files, ...cuts]] : [];
    }
    case 'checkout':
      return [outputOf(visit)?.result?.checkout?.base ?? []].flat();
    case 'workflow':
      return visit.own.result ? [visit.own.result.outputs] : [];
    case 'wait':
      return visit.own.signal ? [visit.own.signal.data] : [];
    case 'checkpoint':
    case 'group':
    case 'set':
    case 'goto':
    case 'stop':
      return [];
  }
}
