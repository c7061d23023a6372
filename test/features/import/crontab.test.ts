import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findProject, openApp } from '../../../src/app/app.ts';
import { splitCommand } from '../../../src/features/import/crontab/parse/command.ts';
import { parseCrontab } from '../../../src/features/import/crontab/parse/crontab.ts';
import { readTimes } from '../../../src/features/import/crontab/parse/times.ts';
import { hasUserColumn } from '../../../src/features/import/crontab/parse/user-column.ts';
import { importCrontab, readCrontab } from '../../../src/features/import/index.ts';
import { cronError, Timetable } from '../../../src/features/triggers/model/timetable.ts';
import { likelyRenames } from '../../../src/features/triggers/operations/likely-renames.ts';
import { CLI, project } from '../../support/project.ts';

const textOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((all) => all.join(''));

/** A model of how the daemon splits a line, one character at a time. */
function cronSplit(text: string) {
  let [command, stdin, at, needsNewline, escaped] = ['', '', 0, false, false];
  for (; at < text.length && text[at] !== '%'; at++) {
    if (text[at] !== '\\') command += text[at];
    else command += text[++at] === '%' ? '%' : `\\${text[at] ?? ''}`;
  }
  for (const given of text.slice(at + 1)) {
    if (escaped && given !== '%') stdin += '\\';
    const char = given === '%' && !escaped ? '\n' : given;
    escaped = char === '\\';
    if (!escaped) [stdin, needsNewline] = [stdin + char, char !== '\n'];
  }
  return { command, stdin: stdin + (escaped ? '\\' : '') + (needsNewline ? '\n' : '') };
}

test('a line is cut into a command and its input as the daemon cuts it', () => {
  const same = (text: string) => void expect(splitCommand(text)).toEqual(cronSplit(text));
  fc.assert(fc.property(textOf('%', '\\', 'a', ' '), same), { seed: 1, numRuns: 3000 });
});

test('an imported schedule fires when crontab(5) says that its line does', () => {
  const field = (min: number, max: number, names: string[] = []) => {
    const [value, step] = [fc.integer({ min, max }), fc.integer({ min: 1, max: max + 5 })];
    const every = (low: number, high: number, by: number) =>
      Array.from({ length: high - low + 1 }, (_, index) => low + index).filter((each) => (each - low) % by === 0);
    const part = fc.tuple(fc.nat(5), value, value, step, fc.boolean()).map(([form, a, b, by, isNamed]) => {
      const word = (number: number) => (isNamed && names[number - min]) || `${number}`;
      const [low, high] = [Math.min(a, b), Math.max(a, b)];
      if (form < 2) return { text: '*', values: every(min, max, 1) };
      if (form === 2) return { text: `*/${by}`, values: every(min, max, by) };
      if (form === 3) return { text: word(a), values: [a] };
      return {
        text: `${word(low)}-${word(high)}${form === 4 ? '' : `/${by}`}`,
        values: every(low, high, form === 4 ? 1 : by),
      };
    });
    return fc.array(part, { minLength: 1, maxLength: 2 }).map((parts) => ({
      text: parts.map(({ text }) => text).join(','),
      values: parts.flatMap(({ values }) => values),
    }));
  };
  const months = 'jan Feb MAR apr may jun jul aug sep oct nov dec'.split(' ');
  const line = fc.tuple(
    field(0, 59),
    field(0, 23),
    field(1, 31),
    field(1, 12, months),
    field(0, 7, 'Sun mon TUE wed thu fri sat'.split(' ')),
  );

  for (const [index, fields] of fc.sample(line, { seed: 2, numRuns: 200 }).entries()) {
    const [minute, hour, day, month, weekday] = fields;
    const firesOn = (date: Date) => {
      const byDay = day.values.includes(date.getUTCDate());
      const byWeekday = weekday.values.some((value) => value % 7 === date.getUTCDay());
      const needsBoth = day.text[0] === '*' || weekday.text[0] === '*';
      return month.values.includes(date.getUTCMonth() + 1) && (needsBoth ? byDay && byWeekday : byDay || byWeekday);
    };
    const minutes = [...new Set(hour.values.flatMap((h) => minute.values.map((m) => h * 60 + m)))].sort(
      (a, b) => a - b,
    );
    const days = Array.from({ length: 400 }, (_, n) => new Date(Date.UTC(2030, 0, 1 + index + n))).filter(firesOn);
    if (days.length === 0) continue;
    const { cron } = readTimes(fields.map(({ text }) => text)) as { cron: string };
    expect(cronError(cron), cron).toBeUndefined();
    const timetable = new Timetable(cron, 'UTC');
    const slots = days.slice(0, 12).flatMap((date) => minutes.map((offset) => date.getTime() + offset * 60_000));
    // Each check is of the slot that follows another: the first few of a day, and the first of each later day.
    for (let at = 1; at < slots.length; at++)
      if (at < 8 || at % minutes.length === 0) expect(timetable.after(slots[at - 1]), cron).toBe(slots[at]);
  }
});

test('random jobs see the same shell, folder, variables and input as under cron', async () => {
  const p = project();
  const awkward = ['a', ' ', '$HOME', '${{ x }}', '"', "'", '\\', '#', '=', 'é', '`', '$&', '\\%', '{{start}}'];
  const job = fc.record({
    name: fc.constantFrom('NOTE', 'API_TOKEN', 'STATE_DIR', 'BASH_ENV', 'IFS'),
    value: textOf(...awkward).map((text) => `x${text}9z`),
    shell: fc.constantFrom('/bin/sh', '/bin/bash'),
    word: textOf(...awkward.filter((piece) => piece !== "'" && piece !== '\\')),
    ending: fc.constantFrom('false | true', 'exit 3', '(sleep 0.1; echo late) >>seen 2>&1 &'),
    input: textOf(...awkward, '%').map((text) => text && `%${text}`),
  });
  const home = p.path('their home');
  p.write({ 'their home/seen': '' });
  const env = {
    HOME: home,
    PATH: '/usr/bin:/bin',
    LANG: p.env.LANG,
    LOGNAME: userInfo().username,
    USER: userInfo().username,
  };
  const seenAfter = async (run: () => unknown) => {
    p.write({ 'their home/seen': '' });
    return { succeeded: await run(), seen: p.read(home, 'seen') };
  };
  const lines = [`HOME = "${home}"`];
  const expected = [];
  for (const { name, value, shell, word, ending, input } of fc.sample(job, { seed: 3, numRuns: 14 })) {
    const report = `echo "$0 $-"; pwd; env | grep -Ev '^(_|SHLVL|COUNTERSIGN_ATTEMPT)=' | sort; printf '\\%s' '${word}'; cat`;
    const text = `false; { ${report}; } >seen; ${ending}${input}`;
    const given = name === 'BASH_ENV' ? '/dev/null' : value;
    lines.push(`SHELL=${shell}`, `${name}=${given}  `, `@daily ${text}`);
    Object.assign(env, { SHELL: shell, [name]: given });
    const { command, stdin } = cronSplit(text);
    const options = { cwd: home, env, input: stdin, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] as 'pipe'[] };
    expected.push(await seenAfter(() => spawnSync(shell, ['-c', command], options).status === 0));
  }
  p.write({ jobs: lines.join('\n') });
  p.env.HTTPS_PROXY = 'http://127.0.0.1:1';

  const { workflows, notes } = await p.json('import', 'crontab', 'jobs');

  expect(notes.filter(({ kind }) => kind === 'error')).toEqual([]);
  expect(workflows).toHaveLength(expected.length);
  for (const [index, { name }] of workflows.entries())
    expect(await seenAfter(async () => (await p.json('run', name)).status === 'succeeded')).toEqual(expected[index]);
});

test('a crontab is imported once, paused, with its secrets in .env and what was lost reported by line', async () => {
  const lines = [
    '\uFEFFMAILTO=ops@example.com',
    'API_TOKEN="tok 3n#\\"one"',
    'DATABASE=postgres://app:hunter2pw@db/app',
    '# Nightly backup',
    '# Copies the database.',
    '30 2 * * mon-fri echo "$API_TOKEN" >first',
    'CRON_TZ=Europe/Paris',
    'API_TOKEN=second-t0ken',
    '#0 1 * * * old --password=gone4ever',
    '@weekly cd /srv && PGPASSWORD=inl1nepw /opt/bin/report.sh',
    '0 0 * * 7 report.sh -H "Authorization: Bearer b3arer-value"',
    '@reboot /opt/bin/warm-up',
    '61 * * * * leak --token=br0ken-line',
    '0 0 30 2 * never',
    '@hourly PGPASSWORD=inl1nepw printenv PGPASSWORD API_TOKEN >second',
  ];
  const p = project({
    jobs: lines.join('\r\n'),
    '.env': 'API_TOKEN=mine',
    'workflows/report/workflow.yaml': { steps: [{ run: 'true' }] },
  });
  p.env.TZ = 'America/Chicago';

  const first = await p.cli('import', 'crontab', 'jobs', '--json');

  expect(first.code).toBe(2);
  const { workflows, notes } = first.json;
  expect(workflows.map(({ name, status, cron, timezone }) => [name, status, cron, timezone])).toEqual([
    ['nightly-backup', 'imported', '30 2 * * 1-5', 'America/Chicago'],
    ['report-2', 'imported', '0 0 * * 0', 'Europe/Paris'],
    ['report-3', 'imported', '0 0 * * 0', 'Europe/Paris'],
    ['warm-up', 'imported', null, 'Europe/Paris'],
    ['never', 'failed', '0 0 30 2 *', 'Europe/Paris'],
    ['printenv', 'imported', '0 * * * *', 'Europe/Paris'],
  ]);
  expect(notes.map(({ line, rule }) => `${line} ${rule}`)).toEqual([
    '1 mail',
    '12 reboot',
    '13 invalid-line',
    '14 invalid-line',
  ]);
  const files = workflows
    .filter(({ status }) => status === 'imported')
    .map(({ folder }) => p.read(folder, 'workflow.yaml'));
  const again = await p.cli('import', 'crontab', 'jobs');
  expect([...files, first.stdout, again.stdout].join()).not.toMatch(
    /tok 3n|hunter2|t0ken|gone4ever|inl1nepw|b3arer|br0ken/,
  );
  expect(parse(files[0]).description).toBe('Nightly backup Copies the database.');
  expect([statSync(p.path('.env')).mode & 0o7, p.read('.gitignore')]).toEqual([0, '.env\n']);
  expect(again.stdout.match(/was imported before$/gm)).toHaveLength(5);
  expect((await p.json('schedules')).map(({ paused }) => paused)).toEqual([true, true, true, true]);
  for (const name of ['nightly-backup', 'printenv']) await p.cli('run', name);
  expect(p.read(p.env.HOME, 'first') + p.read(p.env.HOME, 'second')).toBe('tok 3n#\\"one\ninl1nepw\nsecond-t0ken\n');

  p.write({ 'workflows/nightly-backup/workflow.yaml': `${files[0]}# Edited\n`, jobs: lines.slice(0, 6).join('\n') });
  p.write({ 'countersign.yaml': notes[0].message.split('countersign.yaml: ')[1] });
  expect((await p.cli('import', 'crontab', 'jobs')).code).toBe(5);
  expect(p.read('workflows/nightly-backup/workflow.yaml')).toContain('# Edited');
  expect((await p.cli('import', 'crontab', 'jobs', '--force')).code).toBe(0);
  expect(p.read('workflows/nightly-backup/workflow.yaml')).toBe(files[0]);

  for (const edited of [lines[5].replace('30 2', '45 3'), `${lines[5]}.txt`]) {
    p.write({ jobs: [...lines.slice(0, 5), edited].join('\n') });
    expect((await p.json('import', 'crontab', 'jobs')).workflows).toMatchObject([
      { name: 'nightly-backup', status: 'exists' },
    ]);
  }
  expect(await p.cli('validate', 'warm-up')).toMatchObject({ code: 0 });
});

test.for([
  ['@reboot /bin/true', 'Nothing starts this workflow', 'nothing starts it'],
  ['MAILTO=ops@example.com\n@daily /bin/true', 'no longer mailed', 'is not mailed to ops@example.com'],
])('the file and the report both show what is lost of %j', async ([jobs, comment, report]) => {
  const p = project({ jobs });

  const { code, stdout } = await p.cli('import', 'crontab', 'jobs');

  expect([code, p.read('workflows/true/workflow.yaml'), stdout]).toEqual([
    0,
    expect.stringContaining(comment),
    expect.stringContaining(report),
  ]);
});

test.for([
  // 02:30 does not exist on this day, so cron runs the job as the gap ends.
  ['2030-03-30T23:45:00Z', ['03-31T01:00', '04-01T00:30'], ['03-31T00:30', '03-31T01:30']],
  // 02:30 comes twice on this day. Cron runs a job with a fixed time once, and an hourly job both times.
  ['2030-10-26T23:45:00Z', ['10-27T00:30', '10-28T01:30'], ['10-27T00:30', '10-27T01:30']],
])('imported jobs fire as under cron when the clocks change after %s', async ([now, fixed, hourly]) => {
  const p = project({ jobs: '30 2 * * * /bin/fixed\n30 * * * * /bin/hourly\n' }).setClock(now);
  p.env.TZ = 'Europe/Paris';
  await p.cli('import', 'crontab', 'jobs');
  for (const name of ['fixed', 'hourly']) await p.cli('unpause', name);

  const schedules = await p.json('schedules');

  expect(schedules.map(({ upcoming }) => upcoming.slice(0, 2).map((time) => time.slice(5, 16)))).toEqual([
    fixed,
    hourly,
  ]);
});

test('the job of a user who has no account here never runs as root', async () => {
  const p = project({ jobs: '@daily no-such-account /bin/true\n' });
  await p.cli('import', 'crontab', 'jobs', '--user-column');

  const { error } = await p.json('run', 'true');

  expect(error).toEqual(process.getuid() === 0 ? expect.stringContaining('will not run as root') : null);
});

test('a schedule is on disk only after its pause, and deleting one import does not make the rest look renamed', async () => {
  const p = project({ 'countersign.yaml': {} });
  const app = await openApp(findProject(p.root), { create: true, environment: p.env });
  const content = (async function* () {
    yield Buffer.from('* * * * * /bin/one\n* * * * * /bin/two\n');
  })();
  const crontab = await readCrontab({ source: '-', content, userColumn: undefined, environment: p.env });
  const options = { force: false, by: { kind: 'program', name: 'test', channel: 'cli' } } as const;
  const killed = { pause: () => Promise.reject(new Error('killed')) };

  await expect(importCrontab({ ...app, features: [killed] }, crontab, options)).rejects.toThrow('killed');
  expect(parse(p.read('workflows/one/workflow.yaml')).schedule).toBeUndefined();
  await importCrontab(app, crontab, options);
  expect(parse(p.read('workflows/one/workflow.yaml')).schedule.cron).toBe('* * * * *');

  rmSync(p.path('workflows/one'), { recursive: true });
  expect(await likelyRenames(app)).toEqual([]);
  await app.close();
});

test.for([
  ['/etc/cron.d/app', ['deploy /opt/job'], true],
  ['-', ['root cd / && run-parts /etc/cron.daily', 'deploy /opt/job'], true],
  ['-', ['php /var/www/cron.php'], false],
  ['-', ['pg_dump shop > dump.sql'], false],
  ['-', ['mail -s hello root'], false],
  ['-', ['deploy /opt/job', '/opt/other'], false],
  ['-', ['deploy /opt/job'], undefined],
  ['-', ['root /opt/job', '/opt/other'], undefined],
] as const)('whether %s with %j has a user column', ([path, jobs, expected]) => {
  const known = { isUser: (name) => name === 'mail', isProgram: () => false };

  expect(hasUserColumn(path, parseCrontab(jobs.map((job) => `0 1 * * * ${job}`)), known)).toBe(expected);
});

test.runIf(process.getuid() === 0 && existsSync('/usr/bin/setpriv'))(
  "root's import of a piped system file keeps each job's user",
  async () => {
    const p = project();
    for (const folder of [p.scratch, p.env.HOME]) chmodSync(folder, 0o777);
    const input = `@daily nobody id -un >${p.env.HOME}/who\n`;

    spawnSync(process.execPath, [CLI, 'import', 'crontab', '-'], { cwd: p.root, env: p.env, input });
    await p.cli('run', 'id');

    expect(readFileSync(join(p.env.HOME, 'who'), 'utf8')).toBe('nobody\n');
  },
);
