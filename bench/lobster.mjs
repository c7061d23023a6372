import { join } from 'node:path';
import { alternate, bareLoop, install, node, project, ratio, runOf, scaled, trueSteps } from './support.mjs';

const STEPS = scaled(200);

/** Script steps and a cold start, with no sandbox, against the same workflow in Lobster. */
export default function lobster() {
  const { path, version } = install('@clawdbot/lobster');
  const sides = (length) => {
    const root = project({ 'main.lobster': trueSteps(length) });
    return [
      runOf(trueSteps(length), { sandbox: 'off' }),
      () => node([join(path, 'bin/lobster.js'), 'run', '--file', 'main.lobster'], root),
    ];
  };
  const [ours, theirs, bare] = alternate([...sides(STEPS), bareLoop(STEPS, ['sh', '-c', 'true'])], 7);
  const [ourStart, theirStart, bareStart] = alternate([...sides(1), () => node(['-e', '0'])], 31);
  return [
    ratio(`${STEPS} script steps against Lobster ${version}`, ours, theirs, 1),
    ratio('The same steps against a bare loop', ours, bare),
    ratio("A one-step run against Lobster's", ourStart, theirStart, 1),
    ratio('The same run against node -e 0', ourStart, bareStart),
  ];
}
