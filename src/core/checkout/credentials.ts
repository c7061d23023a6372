import type { Remote } from './remote.ts';

type Variables = Record<string, string>;

/** The variables by which a user's own git finds its settings, keys and credential helpers. */
const USER_VARIABLES =
  /^(SSH_(AUTH_SOCK|ASKPASS\w*)|GIT_(SSH\w*|ASKPASS|SSL_\w+|PROXY_\w+|EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|(KEY|VALUE)_\d+))|XDG_(CONFIG_HOME|CACHE_HOME|RUNTIME_DIR)|DBUS_SESSION_BUS_ADDRESS|GH_CONFIG_DIR|GCM_\w+)$/;

const HELPER = `!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$COUNTERSIGN_GIT_USERNAME" "$COUNTERSIGN_GIT_PASSWORD"; }; f`;
/** The key goes from a variable into an agent that lasts for one connection, so it is never written to a file. */
const SSH_WITH_KEY = `ssh-agent sh -c 'printf "%s\\n" "$COUNTERSIGN_GIT_KEY" | ssh-add -q - && exec ssh "$@"' ssh`;

/** A secret in one of these variables is meant for git, whichever step has it. */
export const GIT_SECRETS = ['GIT_USERNAME', 'GIT_PASSWORD', 'GIT_TOKEN', 'GIT_SSH_KEY'];

/**
 * The variables that let git log in to a remote: the user's own, and those that hand it a step's `secrets`. Nothing is
 * stored, because a helper that is set through the environment is in no settings file.
 */
export function loginVariables(
  remote: Remote,
  secrets: Variables,
  user: Record<string, string | undefined>,
): Variables {
  const variables: Variables = { GIT_TERMINAL_PROMPT: '0' };
  for (const [name, value] of Object.entries(user)) if (value && USER_VARIABLES.test(name)) variables[name] = value;

  const { username, password, key } = loginFrom(remote, secrets);
  if (key)
    Object.assign(variables, { GIT_SSH_COMMAND: SSH_WITH_KEY, GIT_SSH_VARIANT: 'ssh', COUNTERSIGN_GIT_KEY: key });
  if (!remote.origin || password === undefined) return variables;

  // The empty value drops the user's own helpers for this host. One of them could otherwise save the password.
  const first = Number(variables.GIT_CONFIG_COUNT ?? 0);
  for (const [index, helper] of ['', HELPER].entries()) {
    variables[`GIT_CONFIG_KEY_${first + index}`] = `credential.${remote.origin}.helper`;
    variables[`GIT_CONFIG_VALUE_${first + index}`] = helper;
  }
  return {
    ...variables,
    GIT_CONFIG_COUNT: String(first + 2),
    COUNTERSIGN_GIT_USERNAME: username ?? 'x-access-token',
    COUNTERSIGN_GIT_PASSWORD: password,
  };
}

function loginFrom(remote: Remote, secrets: Variables): Partial<Record<'username' | 'password' | 'key', string>> {
  const given = Object.entries(secrets);
  const key = given.find(([, value]) => value.includes('PRIVATE KEY-----'));
  const user = given.find(([name]) => /(^|_)(USER(NAME)?|LOGIN)$/i.test(name));
  const others = given.filter((secret) => secret !== key && secret !== user);
  const password = secrets.GIT_PASSWORD ?? secrets.GIT_TOKEN ?? (others.length === 1 ? others[0]?.[1] : undefined);
  // A URL may name a secret in place of its value, as in `https://bot:$TOKEN@host/`.
  const filled = (text?: string): string | undefined =>
    text && (secrets[/^\$\{?(\w+)\}?$/.exec(text)?.[1] ?? ''] ?? text);
  return {
    username: user?.[1] ?? filled(remote.username),
    password: filled(remote.password) ?? password,
    key: key?.[1],
  };
}
