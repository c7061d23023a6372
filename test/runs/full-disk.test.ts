import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { CLI, project } from '../support/project.ts';
import { canMount } from '../support/sandbox.ts';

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
  const mark = (id) => ({ id, run: `echo ${id} >> "$STATE_DIR/marks"; echo done` });
  const p = project({ 'workflows/main/workflow.yaml': { steps: [mark('before'), ...CASES[name], mark('after')] } });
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
