import type { Project } from '../../host/project/project.ts';
import { loadSettings } from '../../host/project/settings.ts';
import { sandboxObstacle } from '../../host/sandbox/probe.ts';
import type { Diagnosis } from './doctor.ts';

const EXPOSED = 'can read and change all that you can, the store and .env included.';
const OPT_OUT = 'Or, to run agents with all your access, set "sandbox: off" in countersign.yaml.';

export function checkSandbox(project: Project): Diagnosis {
  const { sandbox: wanted, agents } = loadSettings(project).settings;
  if (wanted === 'off') return { status: 'warning', message: `Off in countersign.yaml. Steps ${EXPOSED}` };
  const obstacle = sandboxObstacle();
  if (!obstacle) return { status: 'ok', message: 'bubblewrap works' };
  const { problem, hint } = obstacle;
  if (wanted === 'required') return { status: 'error', message: `Required, but ${problem}. No step will start.`, hint };
  return {
    status: [...agents.values()].some(({ kind }) => kind !== 'attached') ? 'error' : 'warning',
    message: `None, because ${problem}. No agent will start, and scripts ${EXPOSED}`,
    hint: `${hint}\n${OPT_OUT}`,
  };
}
