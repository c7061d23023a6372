import { expect, test } from 'vitest';
import { fixFor } from '../../../src/host/sandbox/availability/host-fix.ts';

test.for<[string, object, Record<string, string>, RegExp]>([
  ['Ubuntu 24.04', {}, { 'kernel.apparmor_restrict_unprivileged_userns': '1' }, /^AppArmor.*apparmor_parser -r/],
  ['Debian 10', {}, { 'kernel.unprivileged_userns_clone': '0' }, /unprivileged_userns_clone=1 \| sudo tee/],
  ['a hardened RHEL', {}, { 'user.max_user_namespaces': '0' }, /max_user_namespaces=\d+ \| sudo tee/],
  ['a container', { isContainer: true }, { 'kernel.apparmor_restrict_unprivileged_userns': '1' }, /seccomp=unconfined/],
  ['WSL 1', { isInstalled: false }, { 'kernel.osrelease': '4.4.0-19041-Microsoft' }, /wsl --set-version/],
  ['WSL 2', {}, { 'kernel.osrelease': '5.15.153.1-microsoft-standard-WSL2' }, /^Allow this user/],
  [
    'Rocky',
    { isInstalled: false, osRelease: 'ID="rocky"\nID_LIKE="rhel centos fedora"' },
    {},
    /dnf install bubblewrap$/,
  ],
  ['an unknown Linux', { isInstalled: false }, {}, /^Install the package/],
  [
    'a new Ubuntu',
    { isInstalled: false, osRelease: 'VERSION_ID="24.04"\nID=ubuntu' },
    { 'kernel.apparmor_restrict_unprivileged_userns': '1' },
    /apt install bubblewrap\nAppArmor/,
  ],
])('the fix for %s', ([, facts, kernel, fix]) => {
  const host = { isInstalled: true, isContainer: false, osRelease: '', sysctl: (name) => kernel[name] ?? '', ...facts };

  expect(fixFor(host)).toMatch(fix);
});
