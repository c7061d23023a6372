export const LOOPBACK = '127.0.0.1';
export const DEFAULT_PORT = 7420;

/** Any port is accepted, since `ssh -L` may forward from a different one. */
export function isLoopbackHost(host: string): boolean {
  return /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i.test(host);
}

export function localUrl(port: number): string {
  return `http://${LOOPBACK}:${port}`;
}

export function signInLink(base: string, token: string): string {
  return `${base}/?token=${token}`;
}
