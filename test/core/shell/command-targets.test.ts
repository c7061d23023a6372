import { expect, test } from 'vitest';
import { targetsOf } from '../../../src/core/shell/command-targets.ts';

test.for([
  ['cat "$A/x.sh" | tee b > "$A/y"', { runsCode: false }],
  ['if [ -d "$A" ]; then rm -rf "$A"; fi; git clone url "$A"', { runsCode: false }],
  ['git -C /src worktree remove --force "$A"; git worktree prune', { runsCode: false }],
  ['B=~/b; cd ~/site; sh $B/x.sh', { entered: ['/home/site'], started: ['/home/b/x.sh'] }],
  ['cd "${A:?}/x"; cd "${A:-no}"; cd "${B:-$A/y}"; cd "$PWD/z"', { entered: ['/a/x', '/a', '/a/y', './z'] }],
  ['HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"; cd "$HERE/x"', { entered: ['/bin/../x'] }],
  ['cat "$A/x.sh" | tr -d x | bash -e', { started: expect.arrayContaining(['/a/x.sh']) }],
  ['B=$(realpath "$A/b"); cd "$(dirname "$(readlink -f "$0")")"; cd $B', { entered: ['/bin', '/a/b'] }],
  ['git clone --depth 1 "$A" fresh', { copies: [{ from: '/a', to: 'fresh', isClone: true }] }],
  ['cat "$A/x.md" | python3 count.py', { started: ['count.py'] }],
  ['B=$A/b; X=1 env Y=2 python3 -u "$B"/x.py', { started: ['/a/b/x.py'] }],
  ['PATH="$A/bin:$PATH" make --directory=$A', { passed: expect.arrayContaining(['/a/bin', '/a']) }],
  ['eval "$(ssh-agent)"; . "$VENV/bin/activate"; python3 - "$X"; cat "$A/x"', { computed: ['activate'] }],
  ['read d; "$d/job.sh"; echo "$d" | xargs sh', { computed: ['job.sh', '*'] }],
  ['cd "$(cat)"; sh ./job.sh; make', { computed: ['job.sh', '*'] }],
  [
    'mv -f "$A/one" two "$A/dir"',
    {
      copies: [
        { from: '/a/one', to: '/a/dir' },
        { from: 'two', to: '/a/dir' },
      ],
    },
  ],
])('what %s does with its paths', ([source, expected]) => {
  expect(targetsOf(source, { A: '/a', HOME: '/home' }, '/bin')).toMatchObject(expected);
});
