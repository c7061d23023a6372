import { expect, test } from 'vitest';
import { workflow } from '../../support/project.ts';
import { atGate, GATED } from './support.ts';

const ODD = ['a\0b\ud800', 'x'.repeat(5000), 1e300];

const inUrl = (value: unknown) => encodeURIComponent(String(value).replace(/\0.*/, '%'));

test('no odd value, in any parameter or field of any route, is taken for a fault of the server', async () => {
  const { server, run, decision } = await atGate(workflow(GATED));
  const { paths } = (await server.get('/api/openapi.json')).json;
  const known = { name: 'main', run, decision };
  const usual = { step: 'gate', workflow: 'main', option: 'approve', why: 'Wrong', idempotency_key: 'key' };
  const faults = [];
  let sent = 0;

  for (const [template, methods] of Object.entries(paths)) {
    for (const [verb, { parameters, requestBody }] of Object.entries(methods)) {
      // A stream of events has no end to wait for.
      const method = template.endsWith('/events') ? 'HEAD' : verb.toUpperCase();
      const fields = Object.keys(requestBody?.content['application/json'].schema.properties ?? {});
      const places = [
        ...parameters.filter((each) => each.in !== 'header'),
        ...fields.map((name) => ({ in: 'body', name })),
      ];
      for (const [place, odd] of places.flatMap((each) => ODD.map((value) => [each, value]))) {
        const valueFor = (part: string, name: string) =>
          place.in === part && place.name === name ? odd : (known[name] ?? usual[name]);
        const path = template.replace(/\{(\w+)\}/g, (_, name) => inUrl(valueFor('path', name)));
        const query = places
          .filter((each) => each.in === 'query' && (each.required || each === place))
          .map(({ name }) => `${name}=${inUrl(valueFor('query', name))}`);
        const body = requestBody && Object.fromEntries(fields.map((name) => [name, valueFor('body', name)]));
        const { status } = await server.request(method, `${path}?${query.join('&')}`, { body });
        if (status >= 500)
          faults.push(`${method} ${template}, with ${place.name} as ${JSON.stringify(odd).slice(0, 20)}`);
        sent++;
      }
    }
  }

  expect(faults).toEqual([]);
  expect(sent).toBeGreaterThan(200);
});
