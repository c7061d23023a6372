import { accessSync, constants } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';

export function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Points temporary and cache folders at writable places. In the sandbox the user's home is read-only, and `npx` and
 * `uvx`, which start most MCP servers, need a cache.
 */
export function useWritableFolders(): void {
  if (!isWritable(tmpdir())) process.env.TMPDIR = '/tmp';
  if (isWritable(homedir())) return;
  process.env.npm_config_cache ??= join(tmpdir(), 'npm-cache');
  process.env.UV_CACHE_DIR ??= join(tmpdir(), 'uv-cache');
}
