import { readFileSync } from 'node:fs';
import { statOf } from '../../files/files.ts';

/**
 * The facts that decide how to get bubblewrap working on a Linux host. A missing file or kernel setting reads as empty.
 */
export interface LinuxHost {
  isInstalled: boolean;
  isContainer: boolean;
  /** The text of /etc/os-release. */
  osRelease: string;
  /** Takes a name such as `user.max_user_namespaces`. */
  sysctl(name: string): string;
}

const APPARMOR_PROFILE = 'bwrap-userns-restrict';

/** The install commands, by the `ID` or `ID_LIKE` of /etc/os-release. */
const INSTALL = new Map([
  ['debian', 'sudo apt install bubblewrap'],
  ['ubuntu', 'sudo apt install bubblewrap'],
  ['fedora', 'sudo dnf install bubblewrap'],
  ['rhel', 'sudo dnf install bubblewrap'],
  ['arch', 'sudo pacman -S bubblewrap'],
  ['suse', 'sudo zypper install bubblewrap'],
  ['alpine', 'sudo apk add bubblewrap'],
  ['gentoo', 'sudo emerge sys-apps/bubblewrap'],
  ['void', 'sudo xbps-install bubblewrap'],
  ['nixos', 'nix-env -iA nixos.bubblewrap'],
]);

export function thisLinuxHost(isInstalled: boolean): LinuxHost {
  const read = (path: string): string => (statOf(path) ? readFileSync(path, 'utf8').trim() : '');
  return {
    isInstalled,
    isContainer: ['/.dockerenv', '/run/.containerenv'].some(statOf) || 'KUBERNETES_SERVICE_HOST' in process.env,
    osRelease: read('/etc/os-release'),
    sysctl: (name) => read(`/proc/sys/${name.replaceAll('.', '/')}`),
  };
}

/** What to do on a host where bubblewrap is missing or cannot start a sandbox. */
export function fixFor(host: LinuxHost): string {
  // Only WSL 1 ends its kernel's name like this. WSL 2 calls its kernel "microsoft-standard".
  if (host.sysctl('kernel.osrelease').endsWith('-Microsoft'))
    return 'WSL 1 has no user namespaces. In Windows, move this distribution to WSL 2: wsl --set-version NAME 2';
  const fix = namespaceFix(host);
  if (host.isInstalled) return fix ?? 'Allow this user to create user namespaces.';
  return [installFix(host.osRelease), fix].filter(Boolean).join('\n');
}

function installFix(osRelease: string): string {
  const field = (name: string): string[] =>
    new RegExp(`^${name}=["']?([^"'\\n]*)`, 'm').exec(osRelease)?.[1]?.split(' ') ?? [];
  const [command] = [...field('ID'), ...field('ID_LIKE')].flatMap((id) => INSTALL.get(id) ?? []);
  return command ? `Install it: ${command}` : 'Install the package "bubblewrap".';
}

function namespaceFix({ isContainer, sysctl }: LinuxHost): string | undefined {
  // A container shows its host's kernel settings, and cannot change them.
  if (isContainer)
    return "A container must allow namespaces. Run it as a user other than root, with Docker's --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined, or Podman's --security-opt unmask=ALL.";
  if (sysctl('kernel.unprivileged_userns_clone') === '0') return sysctlFix('kernel.unprivileged_userns_clone=1');
  if (sysctl('user.max_user_namespaces') === '0') return sysctlFix('user.max_user_namespaces=15000');
  if (sysctl('kernel.apparmor_restrict_unprivileged_userns') !== '1') return undefined;
  const profile = `/etc/apparmor.d/${APPARMOR_PROFILE}`;
  return `AppArmor must allow bubblewrap to create namespaces. Load its profile: sudo apt install apparmor-profiles && sudo install -m 644 /usr/share/apparmor/extra-profiles/${APPARMOR_PROFILE} ${profile} && sudo apparmor_parser -r ${profile}`;
}

function sysctlFix(setting: string): string {
  return `User namespaces are switched off. Switch them on: echo ${setting} | sudo tee /etc/sysctl.d/90-user-namespaces.conf && sudo sysctl --system`;
}
