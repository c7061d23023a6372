/**
 * The data files that pytest, mypy and Ruff write whenever they run. Each tool adds a `.gitignore` of its own, so a
 * project often has no rule for them. Only these names count, so that a step cannot hide a program in such a folder.
 */
const CACHE_FILES = [
  /(^|\/)\.(pytest|mypy|ruff)_cache\/(\.gitignore|CACHEDIR\.TAG)$/,
  /(^|\/)\.pytest_cache\/(README\.md|v\/cache\/(nodeids|lastfailed|stepwise))$/,
  /(^|\/)\.mypy_cache\/(missing_stubs|[\d.]+\/(@plugins_snapshot\.json|cache(\.\d+)?\.db|.+\.(data|meta|meta_ex)\.(json|ff)))$/,
  /(^|\/)\.ruff_cache\/[\d.]+\/\d+$/,
];

export function isCacheFile(path: string): boolean {
  return CACHE_FILES.some((pattern) => pattern.test(path));
}
