import { expect, test } from 'vitest';
import { serviceEnvironment } from '../../src/app/service/service-environment.ts';
import { CLI, project } from '../support/project.ts';

function awkwardProject() {
  const p = project({ 'my 100% <$HOME> & co/countersign.yaml': { scheduler: { drain: '5m' } } });
  Object.assign(p.env, { PATH: `/opt/my tools:${p.env.PATH}`, SLACK_URL: 'T0PS3CR3T', CODEX_HOME: '/data/codex' });
  return { p, folder: 'my 100% <$HOME> & co' };
}

test("a systemd unit has the user's PATH and time to drain, takes the folder's name literally, and holds no secret", async () => {
  const { p, folder } = awkwardProject();

  const { stdout, stderr } = await p.cli('service', '-C', folder, '--format', 'systemd', '--port', '8080');

  expect(stdout.split('\n')).toEqual(
    expect.arrayContaining([
      `ExecStart="${process.execPath}" "${CLI}" "-C" "${p.root}/my 100%% <$$HOME> & co" "serve" "--port" "8080" "--no-link"`,
      `Environment="PATH=${p.env.PATH}"`,
      'Environment="CODEX_HOME=/data/codex"',
      'OOMPolicy=continue',
      'TimeoutStopSec=330',
    ]),
  );
  expect(stdout).not.toContain('T0PS3CR3T');
  expect(stderr).toContain('systemctl --user enable --now countersign-my-100-HOME-co-');
});

test('a launchd unit has the same, escaped as XML', async () => {
  const { p, folder } = awkwardProject();

  const { unit, path } = await p.json('service', '-C', folder, '--format', 'launchd', '--worker');

  expect(unit).toContain(`<string>${p.root}/my 100% &lt;$HOME&gt; &amp; co</string>\n    <string>worker</string>`);
  expect(unit).toContain(`<key>PATH</key> <string>${p.env.PATH}</string>`);
  expect(unit).toContain('<key>CODEX_HOME</key> <string>/data/codex</string>');
  expect(path).toMatch(/Library\/LaunchAgents\/countersign-.*\.plist$/);
});

test('a unit has what agents, steps and Postgres read, and only names what has a password', () => {
  const homes = ['HOME', 'CODEX_HOME', 'CLAUDE_CONFIG_DIR', 'GEMINI_CLI_HOME', 'XDG_DATA_HOME', 'XDG_CONFIG_HOME'];
  const others = ['LC_TIME', 'REQUESTS_CA_BUNDLE', 'http_proxy', 'NO_PROXY', 'PGSSLROOTCERT'];
  const carried = Object.fromEntries([...homes, ...others].map((name) => [name, `value of ${name}`]));
  const secret = { HTTPS_PROXY: 'http://me:word@proxy.example', PGPASSWORD: 'word', OPENAI_API_KEY: 'word' };

  expect(serviceEnvironment({ ...carried, ...secret, TMPDIR: '/tmp/shell.1' })).toEqual({
    carried,
    withheld: ['HTTPS_PROXY', 'PGPASSWORD'],
  });
});
