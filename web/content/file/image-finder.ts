import { resolveImage } from '../../lib/core.ts';
import type { ImageFinder } from '../markdown/markdown-tokens.tsx';
import { isImage } from './file-views.tsx';

/** Finds the images that the document `from` refers to among the files of its own output. */
export function imageFinder(
  from: string,
  files: { name: string }[],
  urlOf: (name: string, index: number) => string,
): ImageFinder {
  return (address) => {
    const name = resolveImage(address, from) ?? '';
    const index = files.findIndex((file) => file.name === name);
    return index >= 0 && isImage(name) ? urlOf(name, index) : undefined;
  };
}
