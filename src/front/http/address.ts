export const LOOPBACK = '127.0.0.1';
export const DEFAULT_PORT = 7420;

export function localUrl(port: number): string {
  return `http://${LOOPBACK}:${port}`;
}

export function signInLink(base: string, token: string): string {
  return `${base}/?token=${token}`;
}
