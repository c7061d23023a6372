import { BACK_END } from './back-end-name.ts';
import * as bubblewrap from './back-ends/bubblewrap.ts';
import { underSeatbelt } from './back-ends/seatbelt.ts';
import type { Confinement } from './confinement.ts';

/** The command line that runs `argv` in a sandbox, once a line arrives on fd 3. It must be started in `cwd`. */
export function confined(confinement: Confinement, cwd: string, argv: string[]): string[] {
  if (BACK_END === 'bubblewrap') return bubblewrap.confined(confinement, cwd, argv);
  return [...underSeatbelt(confinement, 'read -r _ <&3 || exit\nexec 3<&-'), ...argv];
}

/**
 * The arguments to put before one of the engine's own commands, to run it in a sandbox. It must be started in `cwd`.
 */
export function sandboxed(confinement: Confinement, cwd: string): string[] {
  return BACK_END === 'bubblewrap' ? bubblewrap.sandboxed(confinement, cwd) : underSeatbelt(confinement);
}
