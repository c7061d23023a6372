// The project that the chaos command works on. Every step leaves a mark each time that it starts.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from '../support.mjs';
import { triggeredWorkflows } from './events.mjs';

export const ON_LADDER = ['north', 'south'];
export const WORKFLOWS = ['scripts', 'long', 'gated', 'feed', 'locked', 'signalled', ...ON_LADDER];
export const PARTS = ['a', 'b', 'c'];
/** The id of the step that may start only once. */
export const ONCE = 'send';
export const SOFT_GATE_MS = 1000;

const step = (id, command, keys = {}) => ({
  id,
  run: `echo "$COUNTERSIGN_RUN ${id} $COUNTERSIGN_STEP_KEY" >> "$STATE_DIR/marks"; ${command}`,
  ...keys,
});

/** Leaves a process in the background, with `tag` in its command line. Whatever is killed, none may outlast its run. */
const linger = (tag) => `sh -c 'sleep 600; :' ${tag} > /dev/null 2>&1 & sleep 0.05`;

/** Notes when it starts and, again and again, that it is still at work. So two holders at once would interleave. */
const HOLD = 'for n in start work work work; do echo "$n $$ $COUNTERSIGN_RUN" >> "$STATE_DIR/held"; sleep 0.03; done';

export function makeFleet(tag) {
  const onLadder = ON_LADDER.flatMap((name) => [
    ...PARTS.map((part) => [`workflows/${name}/${part}`, '0\n']),
    [`workflows/${name}/archive-0/old`, 'kept\n'],
    [
      `workflows/${name}/workflow.yaml`,
      `contract: 1.0.0\nsteps: ${JSON.stringify([
        step(
          'whole',
          `v=$(cat a); [ "$(cat b c)" = "$v"$'\\n'"$v" ] && [ -d "archive-$v" ] && grep -qx "contract: 1.0.$v" workflow.yaml`,
        ),
      ])}\n`,
    ],
  ]);
  return project({
    'countersign.yaml': {
      // This script stands in for the person who answers.
      person_channels: ['cli'],
      agents: { reviewer: { command: `cat > /dev/null; ${linger(tag)}; echo Nothing to add.` } },
      pulse: { agent: 'reviewer', every: '5s' },
    },
    'workflows/scripts/workflow.yaml': {
      steps: [
        step('linger', linger(tag), { sandbox: false }),
        { for_each: [1, 2, 3], parallel: 2, steps: [step('item', 'echo a > "$STEP_OUTPUT_DIR/a"; sleep 0.02')] },
        { workflow: 'feed' },
      ],
    },
    // Many short steps, so that kills fall while a shell or a sandbox is starting.
    'workflows/long/workflow.yaml': {
      steps: [
        { for_each: [1, 2, 3, 4, 5, 6, 7, 8], steps: [step('bare', `: ${tag}`, { sandbox: false })] },
        { for_each: [1, 2, 3, 4, 5], steps: [step('boxed', 'echo a > "$STEP_OUTPUT_DIR/a"')] },
      ],
    },
    'workflows/gated/workflow.yaml': {
      steps: [
        step('draft', 'date +%N > "$STEP_OUTPUT_DIR/draft"'),
        {
          id: 'review',
          checkpoint: 'Send it?',
          reviews: ['draft'],
          options: ['approve', 'also'].map((id) => ({ id, then: 'continue', consents: true })),
        },
        { id: 'pause', checkpoint: 'Wait?', auto_advance: { option: 'approve', after: `${SOFT_GATE_MS}ms` } },
        step(ONCE, 'sleep 0.03', { once: true }),
      ],
      outcomes: [{ text: 'A person approved it', consent: 'review' }],
    },
    'workflows/locked/workflow.yaml': {
      steps: [
        { for_each: [1, 2], parallel: 2, steps: [step('item', HOLD, { lock: 'shared', sandbox: false })] },
        { lock: 'shared', steps: [{ wait: '50ms' }, step('grouped', HOLD, { sandbox: false })] },
      ],
    },
    'workflows/signalled/workflow.yaml': {
      steps: [step('ask', 'sleep 0.03'), ...['first', 'second'].map((id) => ({ id, wait: { signal: 'go' } }))],
      outputs: { taken: '[steps.first.json, steps.second.json]' },
    },
    'workflows/feed/workflow.yaml': {
      steps: [
        step('fetch', `printf 'name,price_%s\\nnail,%s\\n' $((RANDOM % 4 / 3)) $RANDOM > "$STEP_OUTPUT_DIR/a.csv"`),
        step('worry', 'echo "CONCERNS: The prices are random."'),
      ],
    },
    ...triggeredWorkflows(step('note', 'true')),
    'upgrades/README.md': 'Rungs are added while the runs go on.\n',
    ...Object.fromEntries(onLadder),
  });
}

/** Rung `n` rewrites every part and replaces the archive, so a folder that is half upgraded shows it. */
export function addRung(root, n, tag) {
  const rung = {
    from: `1.0.${n - 1}`,
    to: `1.0.${n}`,
    steps: [{ run: `echo ${n} | tee ${PARTS.join(' ')}; ${linger(tag)}; mv archive-${n - 1} archive-${n}` }],
    verify: [{ run: `[ "$(cat a)" -ge ${n} ]` }],
    required: true,
  };
  writeFileSync(join(root, 'next-rung'), JSON.stringify(rung));
  renameSync(join(root, 'next-rung'), join(root, 'upgrades', `1.0.${n}.yaml`));
}
