import { describe, expect, test } from 'vitest';
import { scriptAgent } from '../features/upgrades/support.ts';
import { atGate, GATED, HOLD, letGo } from '../front/http/support.ts';
import { workflow } from '../support/project.ts';
import { serve } from '../support/serve.ts';
import { mark } from '../support/steps.ts';
import { follow, open, PHONE, press, see, untilLive, untilStatus } from './support.ts';

const REVIEWS_A_FILE = { steps: [{ ...GATED.steps[0], reviews: [{ file: 'letter.md' }] }, mark('send')] };

describe('a decision', () => {
  test('comes to Home by itself, is presented by being opened, and once answered its run is seen to go on', async () => {
    const draft = 'printf "# Menu\\n\\n| Dish |\\n|---|\\n| Soup |\\n" > "$STEP_OUTPUT_DIR/menu.md"';
    const p = workflow({
      steps: [
        { id: 'draft', run: draft },
        { ...GATED.steps[0], reviews: ['draft'] },
        mark('send', `echo "Sending now"; ${HOLD}; echo "All sent"`),
      ],
    });
    const server = await serve(p);
    const page = await open(server, '/', PHONE);
    await see(page, 'Nothing needs you');

    const path = `/api/decisions/${(await server.run()).decisions[0].id}`;
    await see(page, 'Send it?');
    expect((await server.get(path)).json.presented).toBe(false);
    await follow(page, 'Send it?');
    await page.getByRole('heading', { name: 'Menu' }).waitFor();
    await page.getByRole('cell', { name: 'Soup' }).waitFor();
    expect((await server.get(path)).json.presented_to).toMatchObject([{ kind: 'person', channel: 'web' }]);

    await page.getByRole('radio', { name: /approve/i }).check();
    await page.getByLabel('Note').fill('Looks right.');
    await press(page, /^Answer/);
    await see(page, 'was chosen by');
    // A live update can show the outcome before the answer's own reply has moved the focus.
    const place = () => page.evaluate(() => [scrollY, document.activeElement.tagName]);
    await expect.poll(place).toEqual([0, 'MAIN']);
    await follow(page, 'Follow the run');

    await see(page, 'Sending now');
    await untilStatus(page, 'Running');
    letGo(p);
    await see(page, 'All sent');
    await untilStatus(page, 'Succeeded');
    await see(page, /decided by .* \(person, web\)/);
    expect((await server.get(path)).json).toMatchObject({ option: 'approve', note: 'Looks right.' });
    expect(p.marks()).toEqual(['send']);
  });

  test("that is a (scripted) agent's question is answered in words, with nothing to choose", async () => {
    const ask = `call create_human_input_request '{"question": "Which supplier?"}'`;
    const server = await serve(scriptAgent(workflow({ steps: [{ id: 'buy', prompt: 'Buy milk.' }] }), ask));
    await server.run();
    const page = await open(server);

    await follow(page, 'Which supplier?');
    await page.getByLabel('Reply').fill('The dairy.');
    await press(page, 'Answer');

    await see(page, 'was chosen by');
    expect((await server.get('/api/decisions?status=decided')).json).toMatchObject([{ note: 'The dairy.' }]);
  });

  test('that another has answered refuses a stale answer, says who, and keeps the note', async () => {
    const p = workflow(GATED);
    const { server, decision, path } = await atGate(p);
    const page = await open(server, `/decisions/${decision}`);
    await page.getByRole('radio', { name: /approve/i }).check();
    await page.getByLabel('Note').fill('My second thoughts');
    // The other answer gets there while this one is on its way.
    await page.route('**/answer', async (route) => {
      await server.post(`${path}/present`);
      await server.post(`${path}/answer`, { option: 'reject' });
      await route.continue();
    });

    await press(page, /^Answer/);

    await see(page, 'Your answer was not recorded');
    await see(page, /“reject” was chosen by .* \(person, api\)/i);
    await see(page, 'My second thoughts');
    expect([(await server.get(path)).json.option, p.marks()]).toEqual(['reject', []]);
  });

  test('whose content changes under the reader takes no answer, and leads to the new content', async () => {
    const p = workflow(REVIEWS_A_FILE, { 'workflows/main/letter.md': 'Pay 10' });
    const { server, decision } = await atGate(p);
    const page = await open(server, `/decisions/${decision}`);
    await see(page, 'Pay 10');
    await page.getByRole('radio', { name: /approve/i }).check();
    await page.route('**/answer', (route) => {
      p.write({ 'workflows/main/letter.md': 'Pay 10,000' });
      return route.continue();
    });

    await press(page, /^Answer/);

    await see(page, 'Your answer was not recorded');
    await follow(page, 'See the new question');
    await see(page, 'Pay 10,000');
    expect(await page.getByRole('radio', { checked: true }).count()).toBe(0);

    p.write({ 'workflows/main/letter.md': 'Pay 99' });
    await page.reload();
    await see(page, 'The content has changed');
    expect(await page.getByRole('radio').count()).toBe(0);
    await press(page, 'Review it as it is now');
    await see(page, 'Pay 99');
    expect(p.marks()).toEqual([]);
  });

  test("counts down by the server's clock, and says what the timer will do and then that it did", async () => {
    const p = workflow({ steps: [{ ...GATED.steps[0], auto_advance: { option: 'reject', after: '8h' } }] }).setClock();
    const { server, decision } = await atGate(p);
    const page = await open(server, `/decisions/${decision}`);
    await see(page, /The timer chooses “reject” in (8h|7h\s5\dm)/i);
    await untilLive(page);

    p.advanceClock(8 * 3_600_000);

    await see(page, /“reject” was chosen by the timer/i);
    expect(await page.getByRole('radio').count()).toBe(0);
  });
});
