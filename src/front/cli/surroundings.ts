/**
 * What a command reads from, writes to and is stopped by. The program passes `process`. A test passes its own, and so
 * runs a command without starting Node again.
 */
export interface Surroundings {
  stdin: NodeJS.ReadStream;
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  env: NodeJS.ProcessEnv;
  cwd(): string;
  on(signal: NodeJS.Signals, listener: () => void): unknown;
  emit(signal: NodeJS.Signals): unknown;
}
