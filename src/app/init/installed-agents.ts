import { PROFILES } from '../../core/agents/profiles.ts';
import { PROFILE_NAMES, type ProfileName } from '../../core/settings/agent-settings.ts';
import { findProgram } from '../../host/process/find-program.ts';

export interface InstalledAgent {
  /** Its name in the settings. */
  name: string;
  acp: ProfileName;
  title: string;
  /** The npm package that it still needs in order to speak ACP. */
  needs: string | null;
}

/** The agents on the PATH, with one that is ready as the default. None of them is run. */
export function installedAgents(): InstalledAgent[] {
  return PROFILE_NAMES.flatMap((acp) => {
    const { title, command, client, package: adapter } = PROFILES[acp];
    if (findProgram(command[0])) return { acp, title, needs: null };
    return client && findProgram(client) ? { acp, title, needs: adapter as string | null } : [];
  })
    .sort((a, b) => Number(a.needs !== null) - Number(b.needs !== null))
    .map((agent, index) => ({ name: index === 0 ? 'default' : agent.acp, ...agent }));
}
