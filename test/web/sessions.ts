import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { atGate, GATED, makeToken } from '../front/http/support.ts';
import { project, workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { confirm, newTab, open, press, see, untilLive, untilStatus } from './support.ts';

describe('a session', () => {
  test('begins with a link that becomes a cookie no script can read, and ends on signing out', async () => {
    const server = await serve(workflow(GATED));
    const page = await newTab(server);

    await page.goto('/workflows/main?tab=history');
    await page.getByLabel('Sign-in link').fill(server.url);
    await press(page, 'Sign in');
    await see(page, 'Nothing has run yet');

    expect(page.url()).toBe(`${server.origin}/workflows/main?tab=history`);
    expect(await page.context().cookies()).toMatchObject([{ httpOnly: true, sameSite: 'Lax' }]);
    expect(await page.evaluate(() => document.cookie + JSON.stringify(localStorage))).not.toMatch(/cs_|countersign_/);

    await press(page, 'Sign out');
    await page.getByLabel('Sign-in link').waitFor();
    expect(await page.context().cookies()).toEqual([]);
  });

  test("has a cookie that is of no use to a step or through a tunnel, but works for the user's own programs", async () => {
    const p = workflow(GATED);
    const { server, path } = await atGate(p);
    const page = await open(server);
    await untilLive(page);
    const [{ name, value }] = await page.context().cookies();
    const direct = (cookie: string) => ({ token: null, headers: { Cookie: `${name}=${cookie}` } });
    const tunnelled = { token: null, headers: { ...direct(value).headers, 'X-Forwarded-For': '192.0.2.7' } };
    const run = `curl -s -o /dev/null -w '%{http_code}' -b ${name}=${value} ${server.origin}${path}`;
    p.write({ 'workflows/thief/workflow.yaml': { steps: [{ run }] } });

    const replies = await Promise.all([
      ...[path, '/api/events', `${path}?session_key=${value}`, '/to-localhost'].map((to) => server.get(to, tunnelled)),
      server.post(`${path}/present`, {}, tunnelled),
      server.get(path, direct(value.split('.')[0])),
    ]);
    await p.cli('run', 'thief');

    expect(replies.map(({ status }) => status)).toEqual(replies.map(() => 401));
    expect((await p.cli('logs', 'thief', '--raw')).stdout).toBe('401');
    expect((await server.get(path, direct(value))).status).toBe(process.platform === 'linux' ? 200 : 401);
  });

  test('works through a tunnel with its key, and is asked for again on another port', async () => {
    const p = workflow(GATED);
    const [server, other] = await Promise.all([serve(p), serve(p)]);
    const page = await open(server);
    await untilLive(page);
    await page.context().setExtraHTTPHeaders({ 'X-Forwarded-For': '192.0.2.7' });

    const tab = await page.context().newPage();
    await tab.goto(`${server.origin}/decisions`);
    await untilLive(tab);
    await tab.goto(`${other.origin}/decisions`);
    await tab.getByLabel('Sign-in link').fill(other.url);
    await press(tab, 'Sign in');
    await untilLive(tab);
    expect(tab.url()).toBe(`${other.origin}/decisions`);
  });

  test('loads under 250 KB gzipped, on the page with the most code', async () => {
    const server = await serve(workflow({ steps: [{ id: 'say', run: 'echo hello' }] }));
    for (const _ of [1, 2]) await server.run();
    const page = await newTab(server);
    const replies = [];
    page.on('response', (reply) => reply.ok() && !/\/api\/events|token=/.test(reply.url()) && replies.push(reply));

    await page.goto(`/workflows/main?token=${server.token}`);
    await page.locator('canvas').first().waitFor();

    const bodies = await Promise.all(replies.map((reply) => reply.body()));
    const bytes = bodies.reduce((sum, body) => sum + gzipSync(body).length, 0);
    expect(bytes).toBeGreaterThan(50_000);
    expect(bytes).toBeLessThan(250_000);
  });

  test('says when the server has gone, and catches up on what happened meanwhile', async () => {
    const p = workflow(GATED);
    const { server, run, decision } = await atGate(p);
    const page = await open(server, `/runs/${run}`);
    await untilStatus(page, 'Waiting');
    await untilLive(page);
    await page.evaluate(() => Object.assign(window, { isSameLoad: true }));

    await server.process.kill();
    await see(page, 'Reconnecting to the server');
    await p.cli('show', decision);
    await p.cli('approve', decision);
    await serve(p, '--port', server.port);

    await untilLive(page);
    await untilStatus(page, 'Succeeded');
    expect(await page.getByText('Reconnecting').count()).toBe(0);
    expect(await page.evaluate('window.isSameLoad')).toBe(true);
  });

  test('that may only read presents nothing and is offered no action, and is shown out when it is revoked', async () => {
    const p = workflow(GATED);
    const { server, decision, path } = await atGate(p);
    const token = await makeToken(p, 'watcher', '--sign-in', '--scope', 'read');

    const page = await open(server, `/decisions/${decision}`, { token });
    await see(page, 'This sign-in may only read');

    expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
    expect((await server.get(path)).json.presented).toBe(false);

    await p.cli('token', 'revoke', 'watcher');
    await page.getByLabel('Sign-in link').waitFor();
  });

  test('in a new project is told how to begin, and can pause the fleet', async () => {
    const server = await serve(project({ 'countersign.yaml': {} }));
    const page = await open(server);
    await see(page, 'Nothing needs you');
    await see(page, 'There are no workflows yet');
    const [{ pid }] = (await server.get('/api/workers')).json;
    expect(await page.getByRole('table', { name: 'Workers' }).innerText()).toContain(String(pid));

    await confirm(page, 'Pause triggers');
    await see(page, 'The fleet is paused');
    expect((await server.get('/api/status')).json.paused).toBe(true);
    await confirm(page, 'Unpause triggers');
    expect((await server.get('/api/status')).json.paused).toBe(false);
  });

  test('is warned when no scheduler is alive', async () => {
    const server = await serve(workflow(GATED));
    const page = await newTab(server);
    // A server is a worker itself, so only one that is stopping gives this answer.
    const status = { ...(await server.get('/api/status')).json, workers: [] };
    await page.route('/api/status', (route) => route.fulfill({ json: status }));

    await page.goto(server.url);

    await see(page, 'No scheduler is alive');
  });
});
