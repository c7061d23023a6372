import * as bubblewrap from './bubblewrap.ts';
import { underSeatbelt } from './seatbelt.ts';

/** The sandbox of this kind of host, by its name in the evidence. */
export const BACK_END = process.platform === 'darwin' ? 'seatbelt' : 'bubblewrap';

/** The command line that runs `argv` in a sandbox, once a line arrives on fd 3. It must be started in `cwd`. */
export function confined(confinement: bubblewrap.Confinement, cwd: string, argv: string[]): string[] {
  if (BACK_END === 'bubblewrap') return bubblewrap.confined(confinement, cwd, argv);
  return [...underSeatbelt(confinement, 'read -r _ <&3 || exit\nexec 3<&-'), ...argv];
}

/** What to put before a command of the engine's own, to run it in a sandbox at once. It must be started in `cwd`. */
export function sandboxed(confinement: bubblewrap.Confinement, cwd: string): string[] {
  return BACK_END === 'bubblewrap' ? bubblewrap.sandboxed(confinement, cwd) : underSeatbelt(confinement);
}
