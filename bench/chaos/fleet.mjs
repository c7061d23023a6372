// The project that the chaos command works on. Every step leaves a mark each time that it starts.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from '../support.mjs';
import { triggeredWorkflows } from './events.mjs';
import { REMOTE } from './remote.mjs';

export const ON_LADDER = ['north', 'south'];
export const WORKFLOWS = [
  'patch',
  'release',
  'batch',
  'locked',
  'scripts',
  'gated',
  'signalled',
  'long',
  'feed',
  ...ON_LADDER,
];
/** The people who approve a release through the API. The account on the command line must approve it too. */
export const APPROVERS = ['lead', 'oncall'];
export const FAILING_ITEM = 3;
export const PARTS = ['a', 'b', 'c'];
/** The id of the step that may start only once. */
export const ONCE = 'send';
export const SOFT_GATE_MS = 1000;

const step = (id, command, keys = {}) => ({
  id,
  run: `echo "$COUNTERSIGN_RUN ${id} $COUNTERSIGN_STEP_KEY $ITEM" >> "$STATE_DIR/marks"; ${command}`,
  ...keys,
});

const itemStep = (id, command, { env, ...keys } = {}) =>
  step(id, command, { ...keys, env: { ITEM: '${{ item }}', ...env } });

/** Leaves a process in the background, with `tag` in its command line. Whatever is killed, none may outlast its run. */
const linger = (tag) => `sh -c 'sleep 600; :' ${tag} > /dev/null 2>&1 & sleep 0.05`;

/** Notes when it starts and, again and again, that it is still at work. So two holders at once would interleave. */
const HOLD = 'for n in start work work work; do echo "$n $$ $COUNTERSIGN_RUN" >> "$STATE_DIR/held"; sleep 0.03; done';

/** Git leaves a lock on the branch if a push is killed, and the remote is on this machine, so the step removes it. */
const PUSH = `ref="refs/heads/$COUNTERSIGN_RUN-$ITEM"; rm -f "$WORKFLOW_DIR/../../${REMOTE}/$ref.lock"; git push -q origin "$COMMIT:$ref"`;

/** The workflows in which what is done must be what was approved. */
function consentWorkflows() {
  const workdir = '${{ steps.repo.folder }}';
  const draft = 'date +%N > "$STEP_OUTPUT_DIR/draft"';
  const env = { COMMIT: '${{ steps.review.commit }}' };
  const review = (content, keys) => ({ id: 'review', checkpoint: 'Go on?', reviews: [content], ...keys });
  const loop = (items, steps) => ({ for_each: items, independent: true, parallel: 2, steps });
  return {
    'workflows/patch/workflow.yaml': {
      steps: [
        loop(
          [1, 2],
          [
            { id: 'repo', checkout: `../../${REMOTE}` },
            itemStep('edit', 'date +%N > note', { workdir }),
            review('repo'),
            itemStep('push', PUSH, { workdir, env, lock: 'remote', sandbox: false }),
          ],
        ),
      ],
    },
    'workflows/batch/workflow.yaml': {
      steps: [
        {
          ...loop(
            [1, 2, FAILING_ITEM],
            [
              itemStep('draft', `${draft}; [ "$ITEM" != ${FAILING_ITEM} ]`),
              review('draft'),
              itemStep(ONCE, 'sleep 0.03', { once: true }),
            ],
          ),
          on_error: 'continue',
        },
      ],
    },
    'workflows/release/workflow.yaml': {
      steps: [step('draft', draft), review('draft', { approvals: APPROVERS.length + 1 }), step('ship', 'true')],
    },
  };
}

export function makeFleet(tag, settings) {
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
      ...settings,
      // This script stands in for the people who answer.
      person_channels: ['cli', 'api'],
      agents: { reviewer: { command: `cat > /dev/null; ${linger(tag)}; echo Nothing to add.` } },
      pulse: { agent: 'reviewer', every: '30s' },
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
    ...consentWorkflows(),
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
