import type { TestProject } from '../../support/project.ts';
import { serve, type TestServer } from '../../support/serve.ts';
import { mark } from '../../support/steps.ts';

export const GATED = { steps: [{ id: 'gate', checkpoint: 'Send it?' }, mark('send')] };

/** A shell command that waits until the test writes `go` in the workflow's folder. */
export const HOLD = 'until [ -e "$WORKFLOW_DIR/go" ]; do sleep 0.05; done';

/** Has the reply wait for its work to end. Without it, work that takes ten seconds gets a 202. */
export const PATIENT = { headers: { Prefer: 'wait=300' } };

export function letGo(p: TestProject, workflow = 'main') {
  p.write({ [`workflows/${workflow}/go`]: '' });
}

/** A server, with a run of `main` that waits at its first gate. */
export async function atGate(p: TestProject) {
  const server = await serve(p);
  const { id: run, decisions } = await server.run();
  return { server, run, decision: decisions[0].id, path: `/api/decisions/${decisions[0].id}` };
}

export async function makeToken(p: TestProject, name: string, ...flags: string[]) {
  return (await p.json('token', 'create', name, ...flags)).token;
}

/** A reply's status and its error's code. */
export function refusal({ status, json }: Awaited<ReturnType<TestServer['get']>>) {
  return [status, json?.error?.code];
}
