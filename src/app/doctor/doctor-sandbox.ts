import type { Project } from '../../host/project/project.ts';
import { loadSettings } from '../../host/project/settings.ts';
import { sandboxObstacle } from '../../host/sandbox/availability/probe.ts';
import { recordSeatbeltResult } from '../../host/sandbox/availability/seatbelt-record.ts';
import { selfTestSandbox } from '../../host/sandbox/availability/self-test.ts';
import { BACK_END } from '../../host/sandbox/back-end-name.ts';
import type { Diagnosis } from './doctor.ts';

const EXPOSED = 'can read and change all that you can, the store and .env included.';
const OPT_OUT = 'Or, to run agents with all your access, set "sandbox: off" in countersign.yaml.';

/** Tries the sandbox. On macOS the result is recorded, since no step uses Seatbelt until it has passed. */
export async function checkSandbox(project: Project): Promise<Diagnosis> {
  const { sandbox: wanted, agents } = loadSettings(project).settings;
  if (wanted === 'off') return { status: 'warning', message: `Off in countersign.yaml. Steps ${EXPOSED}` };
  const faults = BACK_END === 'seatbelt' || !sandboxObstacle() ? await selfTestSandbox() : undefined;
  if (BACK_END === 'seatbelt') recordSeatbeltResult(faults?.length === 0);
  if (faults?.length) {
    const effect = BACK_END === 'seatbelt' ? 'so it is not used' : 'so do not rely on it';
    const hint = `Report this with your system's version, and meanwhile use a Linux virtual machine.\n${OPT_OUT}`;
    return { status: 'error', message: `${BACK_END} failed its trial, ${effect}. ${faults.join(' ')}`, hint };
  }
  const obstacle = sandboxObstacle();
  if (!obstacle)
    return { status: 'ok', message: `${BACK_END} allows and refuses the right reads, writes and connections` };
  const { problem, hint } = obstacle;
  if (wanted === 'required') return { status: 'error', message: `Required, but ${problem}. No step will start.`, hint };
  return {
    status: [...agents.values()].some(({ kind }) => kind !== 'attached') ? 'error' : 'warning',
    message: `None, because ${problem}. No agent will start, and scripts ${EXPOSED}`,
    hint: `${hint}\n${OPT_OUT}`,
  };
}
