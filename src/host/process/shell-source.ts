/** One of our scripts as a `-c` argument. Its comments would fill `ps`, and could match a step's `pkill -f`. */
export function shellSource(script: string): string {
  return script.replace(/^[ \t]*(#.*)?\n/gm, '');
}
