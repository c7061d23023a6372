import { unlinkSync } from 'node:fs';
import type { AgentWrite } from '../../core/runs/agent-write.ts';
import { existing } from '../../host/sandbox/layout/mounts.ts';
import { deleteAgentWrite, saveAgentWrite } from '../../host/store/records/agent-writes.ts';
import type { ActiveRun } from '../engine/active-run.ts';
import { type Change, findChanges, isInRepository } from './changes.ts';
import { changedIgnoredCode } from './ignored-code.ts';
import { ignoredStillThere, isStillThere, placeOf } from './places.ts';

const PYTHON_CACHE_FILE = /\/__pycache__\/[^/]+\.pyc$/;

/** Replaces an attempt's `expected` records with records of what it changed. `known` are all that apply to its run. */
export async function narrowWrites(run: ActiveRun, expected: AgentWrite[], known: AgentWrite[]): Promise<void> {
  const { project, evidence, store } = run.runtime;
  const roots = expected.map(({ path }) => project.expand(path));
  const [workspace] = existing([evidence.workspace(run.id)]);
  const ofCode = known.filter(({ pending, hasCode }) => hasCode && !pending);
  const present = new Set(ofCode.filter((write) => isStillThere(project, write)));
  const lost = ofCode.filter((write) => !present.has(write) && !write.ignored);
  const moved = lost.map(({ identity }) => identity);
  const found = new Map<AgentWrite, Change[]>();
  for (const write of expected) {
    const root = project.expand(write.path);
    const search = { since: 0, ...write.pending, root, isShared: root === workspace, skipped: roots, moved };
    found.set(
      write,
      (await findChanges(search)).filter(({ path }) => !discardIfCache(path)),
    );
  }
  const code = [...found.values()].flat().filter(({ isCode }) => isCode);
  const codePaths = code.map(({ path }) => path);
  const partsWithCode = new Set(code.map(({ part }) => part));

  const written: AgentWrite[] = [];
  for (const [{ pending, ...write }, changes] of found) {
    const sinceEarliest = (records: AgentWrite[]): number =>
      Math.min(pending?.since ?? 0, ...records.map(({ since = 0 }) => since));
    for (const part of new Set(changes.map((change) => change.part))) {
      const hasCode = partsWithCode.has(part);
      const isSeparate = (part === project.expand(write.path) && write.isSeparate) || isInRepository(part);
      const record = { ...write, ...placeOf(run, part, hasCode), isSeparate };
      const earlier = [...present].filter(({ path, agent }) => path === record.path && agent === record.agent);
      const [ofPart, ofIgnored] = [earlier.filter((it) => !it.ignored), earlier.filter((it) => it.ignored)];
      // A write that changed only data must not replace the record that the agent wrote code there earlier.
      if (hasCode || ofPart.length === 0) written.push({ ...record, since: sinceEarliest([...ofPart, ...lost]) });
      const ignored = hasCode ? await changedIgnoredCode(run.runtime, part, codePaths) : [];
      if (ignored.length === 0) continue;
      const others = ofIgnored
        .flatMap((it) => ignoredStillThere(project, it))
        .filter(({ path }) => !ignored.some((it) => it.path === path));
      written.push({ ...record, since: sinceEarliest(ofIgnored), ignored: [...ignored, ...others] });
    }
  }
  await store.write(async ({ db }) => {
    for (const write of expected) await deleteAgentWrite(db, write);
    for (const write of written) await saveAgentWrite(db, write);
  });
}

/**
 * Python runs a cached file in place of the source that a person reviewed, and makes it again if it is missing. So the
 * cache is deleted, and an agent that only ran Python has written no code.
 */
function discardIfCache(path: string): boolean {
  if (!PYTHON_CACHE_FILE.test(path)) return false;
  try {
    unlinkSync(path);
    return true;
  } catch {
    return false;
  }
}
