import { list } from '../../../core/text/words.ts';
import type { Complaint } from '../../../core/yaml/yaml-file.ts';
import type { Rung } from './rung.ts';
import { compareVersions, isSameVersion } from './version.ts';

/** A project's rungs, from the lowest to the highest. */
export class Ladder {
  readonly rungs: Rung[];

  constructor(rungs: Rung[]) {
    this.rungs = rungs.toSorted((a, b) => compareVersions(a.to, b.to) || compareVersions(a.from, b.from));
  }

  /** The contract at the top, drafts included. Null if there are no rungs. */
  get current(): string | null {
    return this.rungs.at(-1)?.to ?? null;
  }

  /** The rungs from one contract up to another, in order. Undefined if none lead there. */
  path(from: string, to = this.current): Rung[] | undefined {
    const path: Rung[] = [];
    for (let at = from; !isSameVersion(at, to); ) {
      const rung = this.rungs.find((next) => isSameVersion(next.from, at) && compareVersions(next.to, at) > 0);
      if (!rung) return undefined;
      path.push(rung);
      at = rung.to;
    }
    return path;
  }

  /** The rung that leads to a contract. Undefined for the lowest contract. */
  leadingTo(contract: string): Rung | undefined {
    return this.rungs.findLast(({ to }) => isSameVersion(to, contract));
  }

  /** Every rung must lead upward, so that there is no cycle, and no two may start from one contract. */
  *faults(): Generator<[Rung, Complaint]> {
    for (const rung of this.rungs) {
      const { from, to } = rung;
      if (compareVersions(to, from) <= 0) {
        const problem = `The rung leads from ${from} to ${to}, which is no higher, so the ladder could go round in a cycle.`;
        const fix = 'Give it a higher "to". To undo a rung, add one above it.';
        yield [rung, { at: ['to'], rule: 'ladder-cycle', problem, fix }];
      }
      const first = this.rungs.find((other) => isSameVersion(other.from, from));
      if (first && first !== rung) {
        const problem = `The ladder forks: ${first.file} starts from ${from} too.`;
        yield [
          rung,
          { at: ['from'], rule: 'ladder-fork', problem, fix: `Start this one from ${first.to}, or merge the two.` },
        ];
      }
    }
  }

  /** The message for a workflow that no rungs lead to the current contract. */
  noPath(contract: string): { problem: string; fix: string } {
    const known = new Set(this.rungs.flatMap(({ from, to }) => [from, to]).filter((version) => this.path(version)));
    return {
      problem: `No rungs in upgrades/ lead from the contract ${contract} to the current one, ${this.current}.`,
      fix: `Add the missing rung, or correct "contract:" to one of: ${list([...known])}.`,
    };
  }
}

/** The rungs that are applied before a run: those below the first draft. */
export function withoutDrafts(path: Rung[]): Rung[] {
  const draft = path.findIndex((rung) => rung.draft);
  return draft < 0 ? path : path.slice(0, draft);
}
