import { readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { statOf } from '../../../../host/files/files.ts';
import type { Environment } from '../../../../host/project/secrets.ts';
import type { KnownNames } from '../parse/user-column.ts';
import type { Account, Machine } from '../translate/job.ts';

export function thisMachine({ PATH = '', TZ = '' }: Environment): Machine & KnownNames {
  const accounts = readAccounts();
  const { username, uid } = userInfo();
  const folders = [...PATH.split(':'), '/usr/bin', '/bin', '/usr/sbin', '/sbin'];
  const zone = TZ.replace(/^:/, '');
  return {
    user: username,
    timezone: /^[a-z]+\/[\w/+-]+$/i.test(zone) ? zone : (new Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC'),
    switchTo: (user) => (uid === 0 && process.platform === 'linux' ? accounts.get(user) : undefined),
    isUser: (name) => accounts.has(name),
    isProgram: (name) => folders.some((folder) => statOf(join(folder, name))?.isFile()),
  };
}

function readAccounts(): Map<string, Account> {
  const rows = readFileSync('/etc/passwd', 'utf8').split('\n');
  return new Map(
    rows.map((row) => {
      const [name = '', , , gid, , home = ''] = row.split(':');
      // A service's account often has a home that does not exist, and Debian's cron runs its jobs all the same.
      return [name, { name, gid: Number(gid), home: statOf(home) ? home : '/' }];
    }),
  );
}
