import { PROJECT_STREAM } from '../../../core/journal/streams.ts';
import { isoTime } from '../../../core/time/clock.ts';
import { packageVersion } from '../../../host/package.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { standingConsents } from '../model/standing-consents.ts';
import { type Consent, PREDICATE_TYPE, STATEMENT_TYPE, type Statement, type Subject } from '../model/statement.ts';
import { CheckedJournal } from './checked-journal.ts';
import { describeConsent } from './describe-consent.ts';
import { type ReplayedRun, replayRun } from './replay-run.ts';
import { subjectsOf } from './subjects.ts';

/** The statement about a run and its descendants, as the journal now has them. */
export async function buildStatement(runtime: Runtime, id: string): Promise<Statement> {
  const journal = new CheckedJournal(runtime.store);
  const top = await replayRun(runtime, journal, id);
  const runs: ReplayedRun[] = [top];
  for (const { children } of runs) for (const child of children) runs.push(await replayRun(runtime, journal, child));
  await journal.read(PROJECT_STREAM);

  const subjects = new UniqueSubjects();
  const consents: Consent[] = [];
  for (const consent of standingConsents(new Map(runs.map(({ facts, state }) => [facts.id, state])), id)) {
    const own = await subjectsOf(runtime, consent);
    const names = own.map(({ name, digest }) => subjects.add({ name: top.masker.name(name), digest }));
    consents.push(await describeConsent(runtime, consent, names, top.masker));
  }
  return {
    _type: STATEMENT_TYPE,
    subject: subjects.all,
    predicateType: PREDICATE_TYPE,
    predicate: {
      issued_at: isoTime(runtime.clock.now()),
      countersign: packageVersion(),
      run: top.facts,
      children: runs.slice(1).map(({ facts }) => facts),
      consents,
      journal: journal.heads,
    },
  };
}

/** in-toto asks for unique names, and each pass of a loop may have had other bytes approved at the same path. */
class UniqueSubjects {
  readonly all: Subject[] = [];
  readonly #digestsByName = new Map<string, string[]>();

  /** Returns the name that the subject has in the statement. */
  add({ name, digest }: Subject): string {
    const digests = this.#digestsByName.get(name) ?? [];
    this.#digestsByName.set(name, digests);
    const key = JSON.stringify(digest);
    const isNew = !digests.includes(key);
    const number = isNew ? digests.push(key) : digests.indexOf(key) + 1;
    const unique = number > 1 ? `${name} (${number})` : name;
    if (isNew) this.all.push({ name: unique, digest });
    return unique;
  }
}
