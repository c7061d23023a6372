import { createHmac } from 'node:crypto';
import { type App, findProject, openApp } from '../../../../src/app/app.ts';
import type { TestProject } from '../../../support/project.ts';
import type { TestServer } from '../../../support/serve.ts';
import { until } from '../../../support/wait.ts';

export const SECRET = 'a-secret-that-only-we-know';
export const ENV = { '.env': `HOOK_SECRET=${SECRET}\n` };
export const GITHUB = { webhook: 'github', secret: 'HOOK_SECRET' };
/** A step that starts no process. */
export const NOTHING = { set: { done: true } };

/** Sends a delivery as GitHub would. */
export function deliver(server: TestServer, id: string, body: object | string, more = {}, workflow = 'main') {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const headers = {
    'Content-Type': 'application/json',
    'X-GitHub-Event': 'issues',
    'X-GitHub-Delivery': id,
    'X-Hub-Signature-256': `sha256=${createHmac('sha256', SECRET).update(text).digest('hex')}`,
    ...more,
  };
  return server.post(`/hooks/${workflow}`, text, { token: null, headers });
}

/** Waits until a workflow has some number of events, and gives them oldest first. */
export function eventsOf(p: TestProject, count: number, workflow = 'main') {
  return until(async () => {
    const events = await p.json('events', workflow, '-n', '1000');
    return events.length >= count && events.toReversed();
  }, `${count} events`);
}

export async function inputsOf(p: TestProject, { run }: { run: string }) {
  return (await p.json('show', run)).inputs;
}

export async function withApp<T>(p: TestProject, work: (app: App) => Promise<T>) {
  p.completeSettings();
  const app = await openApp(findProject(p.root), { environment: p.env, create: true });
  return work(app).finally(() => app.close());
}
