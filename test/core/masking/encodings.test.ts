import { execFile, spawnSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { inspect, promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Masker } from '../../../src/core/masking/mask.ts';
import { has, needs } from '../../support/needs.ts';
import { sqliteTest as test } from '../../support/stores.ts';
import { SECRETS, streamed } from './support.ts';

/** Runs a program that prints the secret in `$S` in many ways, each ended by a NUL, and masks each. */
function maskedBy(program: string, args: string[], secret: string) {
  const env = { PATH: process.env.PATH, LANG: 'C.UTF-8', S: secret };
  const { stdout, stderr, status } = spawnSync(program, args, { env, encoding: 'utf8' });
  expect([status, stderr]).toEqual([0, '']);
  const masker = new Masker([secret]);
  return stdout
    .split('\0')
    .slice(0, -1)
    .map((printed) => {
      const masked = masker.text(printed);
      expect(streamed(masker, Buffer.from(printed), 1).masked.toString()).toBe(masked);
      return masked;
    });
}

function expectHidden(outputs: string[]) {
  expect(outputs.filter((text) => !text.includes('***') || /zebra|quokka/.test(text))).toEqual([]);
}

test('a secret is masked as bash quotes it', () => {
  const script = String.raw`
    exec 2>&1
    (set -x; : "$S"; : "key=$S"); printf '\0'
    printf '%q\0%s\0%s\0' "$S" "$(declare -p S)" "$(set | grep -a '^S=')"
    (LC_ALL=C; printf '%q\0' "$S" "$(printf %q "$S")")
    ls "/nowhere/$S"; printf '\0'
    LC_ALL=C ls "/nowhere/$S"; printf '\0'
    printf %s "$S" | grep --color=always -a 'bra'; printf '\0'`;

  for (const secret of SECRETS) expectHidden(maskedBy('bash', ['--norc', '-c', script], secret));
});

test('a secret is masked as Python encodes it', (context) => {
  needs(context, has('python3'), 'python3');
  const script = `
import csv, html, io, json, os, shlex, urllib.parse as url
from xml.sax.saxutils import quoteattr
s = os.environ['S']
row = io.StringIO(); csv.writer(row).writerow(['a', s])
for text in [
    url.quote(s), url.quote(s, safe=''), url.quote_plus(s), url.quote(url.quote_plus(s)), url.urlencode({'q': json.dumps(s)}),
    json.dumps(s), json.dumps(s, ensure_ascii=False), json.dumps(json.dumps(json.dumps(s))), json.dumps(s).replace('/', '\\\\/'),
    repr(s), ascii(s), repr(s.encode()), repr(repr([s])), shlex.quote(s), shlex.quote(json.dumps(s)),
    html.escape(s), html.escape(html.escape(s)), quoteattr(s), s.encode('ascii', 'xmlcharrefreplace').decode(),
    url.quote(html.escape(s)), html.escape(json.dumps(s)), json.dumps(url.quote(s)), row.getvalue(),
]: print(text, end='\\0')`;

  for (const secret of SECRETS) expectHidden(maskedBy('python3', ['-c', script], secret));
});

test('a secret is masked as Node encodes it', () => {
  for (const secret of SECRETS) {
    const url = Object.assign(new URL('https://app@example.com'), { password: secret.replace('\t', ' ') });
    const long = `${'word '.repeat(14)}${secret}`;
    const printed = [
      ...[encodeURI, encodeURIComponent, escape, inspect].map((encode) => encode(secret)),
      encodeURIComponent(secret).replace(/%\w\w/g, (code) => code.toLowerCase()),
      `${new URLSearchParams({ key: secret })}`,
      url.href,
      ...(['PLAIN', 'QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_FOLDED'] as const).map((defaultStringType) =>
        stringify({ key: long }, { defaultStringType }),
      ),
    ];

    expectHidden(printed.map((text) => new Masker([secret]).text(text)));
  }
});

test('a secret is masked in base64 and in hex, wherever it starts and however the lines are wrapped', () => {
  const script = String.raw`
    for before in '' a ab "$(printf '%055d' 0)" "$(printf '%056d' 0)"; do
      printf %s "$before$S and more" | base64; printf '\0'
      printf %s "$before$S" | base64 -w 64 | tr '+/' '-_' | sed 's/^/  /; s/$/\r/'; printf '\0'
      printf %s "$before$S" | od -An -v -tx1; printf '\0'
      printf %s "$before$S" | od -Ax -v -tx1z; printf '\0'
    done`;

  for (const secret of SECRETS) {
    const outputs = maskedBy('bash', ['--norc', '-c', script], secret);

    expectHidden(outputs);
    // "ebr", "bra" and "zeb", then "uok", "okk" and "quo", in base64; "ze" and "ka" in hex.
    expect(outputs.filter((text) => /ZWJy|YnJh|emVi|dW9r|b2tr|cXVv|7a\s+65|6b\s+61/.test(text))).toEqual([]);
  }
});

test("a password is masked in curl's and git's messages", async (context) => {
  needs(context, has('curl'), 'curl');
  const server = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const [secret] = SECRETS;
  const script = String.raw`
    exec 2>&1
    curl -qsv -u "me:$S" "http://$HOST/"; printf '\0'
    curl -qsv "http://someone:$ENCODED@$HOST/"; printf '\0'
    curl -qsv -G --data-urlencode "key=$S" "http://$HOST/"; printf '\0'
    GIT_TRACE=1 git ls-remote "http://me:$ENCODED@$HOST/x.git"; printf '\0'`;
  const HOST = `127.0.0.1:${server.address().port}`;
  const env = { PATH: process.env.PATH, HOST, S: secret, ENCODED: encodeURIComponent(secret) };

  const { stdout } = await promisify(execFile)('bash', ['--norc', '-c', script], { env });

  const outputs = new Masker([secret]).text(stdout).split('\0').slice(0, -1);
  expectHidden(outputs);
  for (const text of outputs.slice(0, 2)) expect(text).toMatch(/Authorization: Basic \w{4,11}\*\*\*\w?=*\r/);
});

test('a service account is masked with any spacing, and so is each of its secret values', () => {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const account = {
    type: 'service_account',
    project_id: 'shop',
    private_key_id: '9f2c41d07be3a6558c1d20e7f4b9a3c86d05e712',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    client_email: 'deploy@shop.iam.gserviceaccount.com',
    token_uri: 'https://oauth2.googleapis.com/token',
  };
  const [, line] = account.private_key.split('\n');
  const ordinary = `"type": "service_account", shop, ${account.token_uri}, private_key, -----BEGIN PRIVATE KEY-----`;

  for (const secret of [JSON.stringify(account), JSON.stringify(account, null, 2), btoa(JSON.stringify(account))]) {
    const masker = new Masker([secret]);

    for (const indent of [0, 1, 4, '\t']) expect(masker.text(JSON.stringify(account, null, indent))).toBe('***');
    for (const value of [account.private_key_id, account.private_key.trim(), account.client_email, line])
      expect(masker.text(`(${value})`)).toBe('(***)');
    expect(masker.text(ordinary)).toBe(ordinary);
  }
});

test.for([
  ['postgres://app:s3cr3t-Pw@db/x', 's3cr3t-Pw', 'postgres://app@db/x'],
  ['redis://:p%40ss%20word@cache:6379/0', 'p@ss word', 'redis cache:6379'],
  ['mysql://admin:we@k/#pw@db/shop', 'we@k/#pw', 'admin shop'],
  ['https://ghp_a1B2c3D4e5F6g7H8@github.com/acme/shop.git', 'ghp_a1B2c3D4e5F6g7H8', 'github.com/acme/shop.git'],
  [
    'https://hooks.example.com/services/T01/a1B2c3D4e5F6g7H8i9',
    'a1B2c3D4e5F6g7H8i9',
    'https://hooks.example.com/services/',
  ],
  ['jdbc:postgresql://db/shop?user=reader&password=letmein&sslmode=require', 'letmein', 'reader sslmode=require'],
  ["host=db user=reader password='open sesame' dbname=production", 'open sesame', 'host=db user=reader production'],
  ['Server=db;User Id=reader;Password=open sesame;Encrypt=true', 'open sesame', 'Server=db; reader true'],
  ['reader:letmein@tcp(db:3306)/shop', 'letmein', 'reader shop'],
  ['deployer:letmein', 'letmein', 'deployer'],
  [`Basic ${btoa('deployer:letmein')}`, 'letmein', 'Basic deployer'],
  ['[default]\nregion = eu-central-1\naws_secret_access_key = letmein', 'letmein', '[default] region = eu-central-1'],
  ['{"username": "administrator", "password": "letmein", "port": 5432}', 'letmein', 'administrator password 5432'],
])('of %j, the password is masked alone and the ordinary words are not', ([secret, password, ordinary]) => {
  const masker = new Masker([secret]);

  expect([secret, password, ordinary].map((text) => masker.text(text))).toEqual(['***', '***', ordinary]);
});

test('a token that was cut short is masked too', () => {
  const token = 'sk-Zq81xKp0Lm4Tr7Vb2Nc9Hd5Jf3';
  const masker = new Masker([token]);

  expect(masker.text(`${token.slice(0, 24)}... and ${token.slice(0, 7)}… but sk-Zq`)).toBe('***... and ***… but sk-Zq');
});
