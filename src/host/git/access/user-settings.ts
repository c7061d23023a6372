import { join, resolve } from 'node:path';
import { statOf } from '../../files/files.ts';
import { git, records, toText } from '../command.ts';
import { type Setting, settingIn } from '../settings.ts';
import { readSettingsFile } from './find.ts';
import { type GitUser, userConfigs } from './settings-paths.ts';

/**
 * The settings that an agent gets: who commits, and what counts as a changed file. Credentials, signing keys and URL
 * rewrites are left out.
 */
const PASSED_ON =
  /^((user|author|committer)\.(name|email)|core\.(autocrlf|eol|safecrlf)|init\.defaultbranch|safe\.directory|filter\.lfs\.\w+)$/;

/** The part of the user's own git settings that an agent gets, as they apply in a folder, and their ignore rules. */
export async function userSettings(user: GitUser, folder: string): Promise<{ settings: Setting[]; ignored: string }> {
  const env = { HOME: user.home, XDG_CONFIG_HOME: user.configHome };
  const listed = userConfigs(user).some(statOf)
    ? await git(folder, ['config', '-z', '--list', '--show-scope'], { env }).catch(() => '')
    : '';
  const fields = records(toText(listed));
  const own = fields.flatMap((field, at) => (at % 2 === 1 && fields[at - 1] === 'global' ? [settingIn(field)] : []));
  const ignoreFile = own.findLast(([key]) => key === 'core.excludesfile')?.[1].replace(/^~\//, '');
  return {
    settings: own.filter(([key]) => PASSED_ON.test(key)),
    ignored: readSettingsFile(resolve(user.home, ignoreFile ?? join(user.configHome, 'git', 'ignore'))),
  };
}
