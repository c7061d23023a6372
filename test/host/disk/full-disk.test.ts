import { expect, test } from 'vitest';
import { needs } from '../../support/needs.ts';
import { CLI, project } from '../../support/project.ts';
import { canMount } from '../../support/sandbox.ts';
import { mark } from '../../support/steps.ts';

/** Runs on a disk of 8 MB until it is full, looks around, makes room and resumes. */
const SESSION = `
mkdir .countersign && mount -t tmpfs -o size=8m none .countersign || exit
cs() { "$NODE" "$CLI" "\${@:2}" --json > "$1.json"; echo $? >> codes; }
cs stopped run main
cs listed runs
mount -o remount,size=64m .countersign
cs resumed resume r-
cs audit audit
cp .countersign/state/main/marks .`;

const FILL = 'head -c 10000000 /dev/zero';
const CASES = {
  'what a step prints': [{ run: FILL }],
  'a file that a step writes': [{ run: `${FILL} > "$STEP_OUTPUT_DIR/big"` }],
  'something else, between steps': [{ run: `${FILL} > "$STATE_DIR/big" 2> /dev/null || true` }],
};

test.for(Object.keys(CASES))('a disk filled by %s stops the run, which resumes with room', async (name, context) => {
  needs(context, canMount(), 'unshare, with user namespaces');
  const said = (id) => mark(id, 'echo done');
  const p = project({ 'workflows/main/workflow.yaml': { steps: [said('before'), ...CASES[name], said('after')] } });
  Object.assign(p.env, { NODE: process.execPath, CLI });

  const { stderr } = await p.spawn('unshare', ['-Urm', 'bash', '-c', SESSION]).done;

  const printed = (file) => JSON.parse(p.read(`${file}.json`));
  expect(printed('stopped'), stderr).toMatchObject({ status: 'queued', error: 'The disk is full.' });
  expect(printed('listed')).toMatchObject([{ status: 'queued', error: 'The disk is full.' }]);
  expect(printed('resumed')).toMatchObject({ status: 'succeeded', error: null });
  expect(printed('audit')).toMatchObject({ ok: true });
  expect(p.read('codes')).toBe('1\n0\n0\n0\n');
  expect(p.read('marks')).toBe('before\nafter\n');
});

/** Leaves a run at a gate that falls due, takes all that is left of the disk, and looks around. */
const LOOKING = `
mkdir .countersign && mount -t tmpfs -o size=8m,nr_inodes=200 none .countersign || exit
cs() { "$NODE" "$CLI" "\${@:2}" --json > "$1.json"; echo "$1 $?" >> codes; }
cs run run main --no-wait
gate=$(grep -o 'd-[0-9a-z]\\{12\\}' run.json | head -1)
eval "$FILL" 2> /dev/null
printf %-20s0 2000000000000 > "$FAKE_CLOCK_FILE"
for command in status inbox audit; do cs $command $command & done; wait
cs logs logs r-
cs show show $gate
cs backup backup ../elsewhere
cs beside backup
cs refused run main`;

const FILLS = {
  bytes: 'rm .countersign/store/reserve; cat /dev/zero > .countersign/filler',
  inodes: 'for n in {1..200}; do : > .countersign/filler$n; done',
};

test.for(Object.keys(FILLS))(
  'with no %s left, one can still look, audit and back up elsewhere',
  async (name, context) => {
    needs(context, canMount(), 'unshare, with user namespaces');
    const gate = { checkpoint: 'Go?', auto_advance: { option: 'reject', after: '1h' } };
    const p = project({ 'workflows/main/workflow.yaml': { steps: [{ run: 'echo hello' }, gate] } }).setClock();
    Object.assign(p.env, { NODE: process.execPath, CLI, FILL: FILLS[name] });

    const { stderr } = await p.spawn('unshare', ['-Urm', 'bash', '-c', LOOKING]).done;

    const printed = (file) => JSON.parse(p.read(`${file}.json`));
    const failed = p.read('codes').match(/^\w+(?= [^0])/gm);
    expect(failed, stderr).toEqual(['run', 'beside', 'refused']);
    expect(printed('status')).toMatchObject({ warnings: [{ code: 'disk_low' }] });
    expect(printed('logs')).toMatchObject([{ stdout: 'hello\n' }]);
    expect(printed('show')).toMatchObject({ message: 'Go?' });
    expect(printed('audit')).toMatchObject({ ok: true, streams: 3 });
    expect(printed('beside').error.hint).toContain('another disk');
    expect(printed('refused').error.code).toBe('disk_full');
    expect(await p.json('restore', '../elsewhere')).toMatchObject({ backup: { runs: 1 }, audit: { ok: true } });
  },
);
