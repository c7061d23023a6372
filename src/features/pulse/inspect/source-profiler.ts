import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../../../core/errors.ts';
import { sha256 } from '../../../core/hash.ts';
import { orElse } from '../../../core/next/command.ts';
import { sourcesOf } from '../../../core/next/consent/sources.ts';
import { leavesOf } from '../../../core/next/lookup.ts';
import { outputOf, type Visit } from '../../../core/next/state.ts';
import { type InputFingerprint, STDERR, STDOUT } from '../../../core/runs/evidence.ts';
import type { AttemptRecord } from '../../../core/runs/run-history.ts';
import { decodeText } from '../../../core/text/decode.ts';
import { truncate } from '../../../core/text/words.ts';
import type { TaskStep } from '../../../core/workflow/workflow.ts';
import { readRange, statOf } from '../../../host/files/files.ts';
import type { ActiveRun } from '../../../runtime/engine/active-run.ts';
import { PULSE_LIMITS } from '../model/limits.ts';
import { digestOf, stableName } from '../profile/digest.ts';
import { crashIn } from '../profile/formats/errors.ts';
import { type Mask, MISSING, type Profile } from '../profile/profile.ts';
import { type FileFacts, opaque, profileFile } from '../profile/profile-file.ts';
import { profileText } from '../profile/profile-text.ts';
import { type AttemptProfile, readAttemptProfile, type Source, STDOUT_SOURCE, withoutLog } from './attempt-profile.ts';

const LOG_END_BYTES = 32 * 1024;
const REMEMBERED_PROFILES = 32;

/**
 * Profiles the inputs and outputs of one run's attempts. Profiles are cached, because a loop's items often read the
 * same file.
 */
export class SourceProfiler {
  readonly #run: ActiveRun;
  readonly #profiles = new Map<string, Profile>();
  readonly #outputs = new WeakMap<AttemptRecord, Source[]>();

  constructor(run: ActiveRun) {
    this.#run = run;
  }

  /** Call it before the step starts, which may change or remove what it reads. */
  inputs(visit: Visit<TaskStep>, fingerprints: InputFingerprint[], mask: Mask): Source[] {
    const { folder, state } = this.#run;
    const files = fingerprints
      .filter(({ type }) => type === 'file')
      .map(({ name, hash }) => ({ name, hash, take: () => this.#input(name, resolve(folder, name), hash, mask) }));
    const ofSteps = sourcesOf(state, visit).flatMap((source) => this.#ofStep(source, mask));
    return [...bounded('input', files), ...ofSteps.slice(0, PULSE_LIMITS.profiledFiles)];
  }

  outputs(attempt: AttemptRecord, mask: Mask): Source[] {
    const { dir, result, agent } = attempt;
    const { evidence } = this.#run.runtime;
    const taken = (name: string, shown: FileFacts, real?: () => FileFacts): Candidate => ({
      name,
      hash: shown.hash,
      take: () =>
        real ? saferToStore(this.#profile(shown, mask), this.#profile(real(), mask)) : this.#profile(shown, mask),
    });
    const files = Object.entries(result?.files ?? {}).map(([name, file]) => {
      const real = { name, source: join(evidence.outputDir(attempt), name), hash: file.hash, bytes: file.bytes };
      if (!file.masked) return taken(`out/${name}`, real);
      const source = evidence.shownPath(dir, name, file);
      return taken(`out/${name}`, { name, source, hash: file.masked, bytes: statOf(source)?.size ?? 0 }, () => real);
    });
    const stdout = result?.records[STDOUT];
    if (!stdout) return bounded('output', files);
    // A reply is prose or JSON, and never a table.
    const log = { ...stdout, name: agent ? 'reply.md' : STDOUT_SOURCE, source: evidence.path(dir, STDOUT) };
    const printed = (): FileFacts =>
      orElse(
        (): FileFacts => {
          const source = evidence.stdout(attempt);
          return { ...log, source, bytes: source.length, hash: sha256(source) };
        },
        () => log,
      );
    const text = taken(STDOUT_SOURCE, log, result.stdoutCuts && printed);
    return [...bounded('output', [text]), ...bounded('output', files)];
  }

  /** Looks at both ends of a script's logs. */
  crash({ dir, result, agent }: AttemptRecord, mask: Mask): AttemptProfile['crash'] {
    for (const log of agent ? [] : [STDERR, STDOUT]) {
      const bytes = result?.records[log]?.bytes ?? 0;
      const starts = bytes > LOG_END_BYTES ? [0, bytes - LOG_END_BYTES] : bytes > 0 ? [0] : [];
      for (const start of starts) {
        const text = crashIn(decodeText(readRange(this.#run.runtime.evidence.path(dir, log), start, LOG_END_BYTES)));
        if (text) return { log, text: truncate(mask(text), 300) };
      }
    }
    return undefined;
  }

  #input(name: string, path: string, hash: string | null, mask: Mask): Profile {
    const stats = statOf(path);
    if (hash === null || !stats) return MISSING;
    const real = realpathSync(path);
    const facts = { name, source: real, hash, bytes: stats.size };
    // The engine reads outside the sandbox, and steps can read a profile. A link must not lead it to what they cannot.
    return this.#run.runtime.project.isHidden(real) ? opaque(facts) : this.#profile(facts, mask);
  }

  #profile(facts: FileFacts, mask: Mask): Profile {
    const key = `${facts.hash} ${facts.name}`;
    let profile = this.#profiles.get(key);
    try {
      profile ??= profileFile(facts, mask);
    } catch (error) {
      this.#run.runtime.warn(`Pulse knows ${facts.name} only by its hash: ${mask(messageOf(error))}`);
      return opaque(facts);
    }
    if (this.#profiles.size >= REMEMBERED_PROFILES) this.#profiles.clear();
    this.#profiles.set(key, profile);
    return profile;
  }

  #ofStep(visit: Visit, mask: Mask): Source[] {
    const name = `steps.${visit.step.id}`;
    switch (visit.kind) {
      case 'workflow': {
        if (!visit.own.result) return [];
        const text = JSON.stringify(visit.own.result.outputs);
        const profile = { ...profileText('outputs.json', [text], mask), bytes: text.length, digest: digestOf(text) };
        return [{ side: 'input', name, profile, origin: { series: '', name } }];
      }
      case 'group': {
        const digests = [...leavesOf(visit)].flatMap((leaf) => this.#ofStep(leaf, mask)).map((s) => s.profile.digest);
        const profile = opaque({ bytes: digests.length, hash: sha256(digests.join()) });
        return [{ side: 'input', name, profile, origin: { series: '', name } }];
      }
      case 'run':
      case 'agent':
        return this.#ofTask(visit, name);
      case 'checkout':
      case 'checkpoint':
      case 'set':
      case 'wait':
      case 'goto':
      case 'stop':
        return [];
    }
  }

  #ofTask(visit: Visit<TaskStep>, name: string): Source[] {
    const attempt = visit.status === 'succeeded' ? outputOf(visit) : undefined;
    if (!attempt) return [];
    let sources = this.#outputs.get(attempt);
    if (!sources) {
      const series = attempt.result?.series ?? '';
      sources = withoutLog(readAttemptProfile(this.#run.runtime.evidence, attempt)?.sources ?? [])
        .filter(({ side }) => side === 'output')
        .map((source) => ({
          side: 'input',
          name: `${name}/${source.name.replace(/^out\//, '')}`,
          profile: source.profile,
          origin: { series, name: source.name },
        }));
      this.#outputs.set(attempt, sources);
    }
    return sources;
  }
}

/**
 * Chooses between the profiles of a file's masked and real bytes. The real one is preferred, because masking can break
 * JSON or turn a number into text, which would look like drift. The exception is a table whose header splits a secret
 * into columns: the pieces would be stored as names.
 */
function saferToStore(masked: Profile, real: Profile): Profile {
  const namesIn = ({ fields }: Profile): string => JSON.stringify(fields.map(({ name }) => name));
  return real.format === 'json' || namesIn(real) === namesIn(masked) ? real : masked;
}

interface Candidate {
  name: string;
  hash: string | null;
  take(): Profile;
}

/**
 * Profiles a bounded number of files. Of files whose names differ only in a date, the last is used. Files past the
 * limit share one hash.
 */
function bounded(side: Source['side'], candidates: Candidate[]): Source[] {
  const named = [...new Map(candidates.map((candidate) => [stableName(candidate.name), candidate]))];
  const sources = named
    .slice(0, PULSE_LIMITS.profiledFiles)
    .map(([name, { take }]) => ({ side, name, profile: take() }));
  const rest = named.slice(PULSE_LIMITS.profiledFiles).map(([, { hash }]) => hash);
  if (rest.length === 0) return sources;
  return [
    ...sources,
    { side, name: '(other files)', profile: opaque({ bytes: rest.length, hash: sha256(rest.join()) }) },
  ];
}
