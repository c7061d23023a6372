import { truncate } from '../text/words.ts';

const REASON_CHARACTERS = 600;

/** The way out of each kind of failure, by what git says. The first that matches is used. */
const WAYS_OUT: [RegExp, string][] = [
  [/git: (command )?not found/, 'Install git.'],
  [/'lfs' is not a git command|git-lfs: (command )?not found/, 'The repository uses Git LFS. Install git-lfs.'],
  [
    /couldn't find remote ref|not our ref|unadvertised object|is not a commit|no default branch/,
    'Give "ref" a branch, a tag or a commit that the remote has.',
  ],
  [
    /Host key verification failed/,
    'Connect to the host once with ssh, as the user who runs Countersign, and accept its key.',
  ],
  [
    /Authentication failed|could not read (Username|Password)|Permission denied \(|returned error: 40[13]|Access denied/i,
    'Log in with git as the user who runs Countersign, or give the step a token or a key in "secrets".',
  ],
  [
    /repository .*not found/i,
    'Check the URL. A private repository also needs your git login, or a token in "secrets".',
  ],
  [
    /does not appear to be a git repository/,
    `Give "checkout" a repository's URL, or the path of its top folder from the workflow's folder.`,
  ],
  [/dubious ownership/, "The repository belongs to another user. Add it to git's safe.directory setting."],
  [
    /resolve host|connect|timed out|unable to access|unreachable/i,
    'Check the URL and the network. To outlast a short outage, give the step "retry".',
  ],
];

/** The error of a checkout that failed: git's own reason, and what to do about it. */
export function describeCheckoutFailure(remote: string, stderr: string): string {
  const lines = stderr
    .split(/[\r\n]+/)
    .filter((line) => line.trim() && !/^(hint:|Please make sure|and the repository)/.test(line));
  const sentences = [...new Set(lines)].slice(-4).map((line) => line.trim().replace(/(?<![.:!?])$/, '.'));
  const reason = truncate(sentences.join(' '), REASON_CHARACTERS);
  const wayOut = WAYS_OUT.find(([pattern]) => pattern.test(stderr))?.[1] ?? 'See whether "git clone" works for it.';
  return `Cannot check out ${remote}: ${reason} ${wayOut}`;
}
