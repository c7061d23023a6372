import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Profile } from '../../core/agents/profiles.ts';
import type { AgentFiles } from '../../core/agents/turn-config.ts';
import type { ProfileName } from '../../core/settings/agent-settings.ts';
import { statOf } from '../../host/files/files.ts';
import type { Environment } from '../../host/project/secrets.ts';

/** A work folder may be as large as a home, and this search runs before every turn. */
const MAX_FOLDERS = 5000;

/** The files that hold an agent's login and its user's own settings. */
export function ownFiles({ home }: Profile, environment: Environment): AgentFiles {
  const user = environment.HOME ?? homedir();
  const chosen = environment[home.variable];
  const folder = resolve(user, chosen || home.fallback);
  const locate = (path: string): [string, string] => {
    const name = path.replace(/^~\//, '');
    return [name, join(name !== path && !chosen ? user : folder, name)];
  };
  return {
    folder,
    login: Object.fromEntries(home.loginFiles.map(locate)),
    settings: Object.fromEntries(home.settingsFiles.map(locate)),
  };
}

/** OpenCode's settings are a folder, apart from its login. */
export function settingsFolders(agent: ProfileName, environment: Environment): string[] {
  const config = environment.XDG_CONFIG_HOME ?? join(environment.HOME ?? homedir(), '.config');
  return agent === 'opencode' ? [join(config, 'opencode')] : [];
}

/** What the agent would load from a work folder: its settings there and above, and its instructions below too. */
export function workSettings({ loads }: Profile, cwd: string, environment: Environment): string[] {
  if (!loads) return [];
  const above = [cwd];
  for (const folder of above) if (dirname(folder) !== folder) above.push(dirname(folder));
  const { settings, skills, instructions } = loads;
  // What is in the user's home is their own, and holds the login.
  const shared = above.filter((place) => place !== resolve(environment.HOME ?? homedir()));
  const candidates = [
    ...shared.flatMap((place) => [join(place, settings), join(place, skills)]),
    ...(instructions ? [...above, ...subfoldersOf(cwd)].map((place) => join(place, instructions)) : []),
  ];
  return candidates.filter(statOf);
}

function subfoldersOf(root: string): string[] {
  const folders = [root];
  for (const folder of folders) {
    if (folders.length > MAX_FOLDERS) break;
    try {
      for (const entry of readdirSync(folder, { withFileTypes: true }))
        if (entry.isDirectory() && !/^(\.git|node_modules)$/.test(entry.name)) folders.push(join(folder, entry.name));
    } catch {
      // What we cannot list, the agent cannot either.
    }
  }
  return folders.slice(1);
}
