import * as z from 'zod/mini';
import { LIMITS } from '../../../../core/limits.ts';
import { STDERR, STDOUT } from '../../../../core/runs/evidence.ts';
import { fenced, fill } from '../../../../core/text/fill.ts';
import { readRange, removeTree, statOf } from '../../../../host/files/files.ts';
import { type PromptPart, type TurnKind, tool } from '../../../../runtime/turns/kind.ts';
import { reportFailure } from '../../../../runtime/turns/tools/report-failure.ts';
import type { Turn } from '../../../../runtime/turns/turn.ts';
import { readFinding } from '../../store/record-findings.ts';
import { findTarget, type Target } from '../target.ts';
import { candidateIn } from '../trial/candidate.ts';
import { tryCandidate } from '../trial/trial.ts';
import noteText from './prompts/note.md?raw';
import taskText from './prompts/task.md?raw';
import { stageOf, subjectOf, type TurnSubject } from './subject.ts';

const task: PromptPart = async (turn) => {
  const { runtime, finding, manifest, step, code, sample } = await targetOf(turn);
  const { rule, message, before, after, evidence, examples } = finding;
  const { work: folder, original } = stageOf(runtime.project, finding.workflow, turn.run.id);
  const facts = [
    `${rule}: ${message}`,
    before && `Before: ${before}`,
    after && `After: ${after}`,
    ...evidence.map(({ text }) => text),
    examples && ['Example rows:', ...[examples.columns, ...examples.rows].map((row) => JSON.stringify(row))].join('\n'),
  ];
  return fill(taskText, {
    step: step.address,
    workflow: finding.workflow,
    finding: fenced(facts.filter(Boolean).join('\n')),
    folder,
    original,
    command: fenced(step.command),
    evidence: runtime.evidence.path(sample.dir),
    changeable: [...code, `the \`run\` of this step in ${manifest}, and any new script that it names`]
      .map((what) => `- ${what}`)
      .join('\n'),
  });
};

const note: PromptPart = ({ run }) => {
  const { note } = subjectOf<TurnSubject>(run.state.created);
  return note ? fill(noteText, { note: fenced(note) }) : undefined;
};

const tryRepair = tool({
  name: 'try_repair',
  description:
    'Tries the copy as it is now, just as the engine will after your turn, and tells you how the step came out.',
  input: z.strictObject({}),
  async call(_, turn) {
    const { run, runtime, signal } = turn;
    const target = await targetOf(turn);
    const stage = stageOf(runtime.project, target.finding.workflow, run.id);
    const original = await stage.reopen(subjectOf<TurnSubject>(run.state.created).original);
    const work = await stage.freeze();
    try {
      const { trial, attempt } = await tryCandidate(target, await candidateIn(target, original, work), stage, {
        shownTo: 'agent',
        signal,
      });
      const start = (log: string): string => {
        const path = attempt && runtime.evidence.path(attempt.dir, log);
        return path && statOf(path) ? readRange(path, 0, LIMITS.toolTextCharacters).toString() : '';
      };
      const files = Object.keys(attempt?.result?.files ?? {});
      return { result: trial.result, reason: trial.reason, stdout: start(STDOUT), stderr: start(STDERR), files };
    } finally {
      await removeTree(work.dir);
    }
  },
});

/** The turn of an agent that mends a script. It is told of the finding and the step, and of nothing else. */
export const REPAIR_TURN: TurnKind = {
  task: [task, note],
  context: [],
  contextBytes: 0,
  tools: [tryRepair, reportFailure],
};

async function targetOf({ run, runtime }: Turn): Promise<Target> {
  return findTarget(runtime, await readFinding(runtime.store, subjectOf(run.state.created).finding));
}
