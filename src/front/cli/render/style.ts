type Paint = (text: string) => string;

export type Style = Record<'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan', Paint> & {
  /** A coloured symbol for a status. The symbols differ, so they can be read without colour. */
  mark(status: string): string;
  status(status: string): string;
};

const MARKS: Record<string, [string, 'green' | 'red' | 'yellow' | 'cyan' | 'dim']> = {
  succeeded: ['✓', 'green'],
  ok: ['✓', 'green'],
  failed: ['✗', 'red'],
  error: ['✗', 'red'],
  blocked: ['⊘', 'red'],
  warning: ['!', 'yellow'],
  waiting: ['?', 'yellow'],
  interrupted: ['!', 'yellow'],
  stopped: ['■', 'yellow'],
  cancelling: ['■', 'yellow'],
  cancelled: ['■', 'dim'],
  skipped: ['-', 'dim'],
  running: ['▸', 'cyan'],
  queued: ['…', 'cyan'],
};

/** Colours for a stream, if it is a terminal and `NO_COLOR` does not forbid them. */
export function styleFor(stream: { isTTY?: boolean }, { NO_COLOR, FORCE_COLOR, TERM }: NodeJS.ProcessEnv): Style {
  const isOn = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb');
  const paint =
    (open: number, close: number): Paint =>
    (text) =>
      isOn && text ? `\x1b[${open}m${text}\x1b[${close}m` : text;
  const colours = {
    bold: paint(1, 22),
    dim: paint(2, 22),
    red: paint(31, 39),
    green: paint(32, 39),
    yellow: paint(33, 39),
    cyan: paint(36, 39),
  };
  const painted = (status: string, suffix: string): string => {
    const [mark, colour] = MARKS[status] ?? ['·', 'dim'];
    return colours[colour](mark + suffix);
  };
  return { ...colours, mark: (status) => painted(status, ''), status: (status) => painted(status, ` ${status}`) };
}
