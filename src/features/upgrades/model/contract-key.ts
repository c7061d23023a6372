import { isAlias, isMap, isScalar, parseDocument } from 'yaml';
import { decodeText, encodingOf } from '../../../core/text/decode.ts';
import { YamlFile } from '../../../core/yaml/yaml-file.ts';

const UTF8_BOM = '\xef\xbb\xbf';

/** A workflow file's `contract:`, as it was typed. Null if it has none, and undefined if the file is not a YAML map. */
export function contractIn(bytes: Uint8Array): string | null | undefined {
  const file = new YamlFile('', decodeText(bytes));
  if (typeof file.data !== 'object' || file.data === null || Array.isArray(file.data)) return undefined;
  const { contract = null } = file.data as { contract?: unknown };
  if (contract === null || typeof contract === 'string') return contract;
  return file.typed(['contract']) ?? String(contract);
}

/**
 * A workflow file with another `contract:`. Only the bytes of the version change, so its comments, layout, line
 * endings and encoding stay. Undefined if the file is not a YAML map.
 */
export function restamp(bytes: Buffer, version: string): Buffer | undefined {
  const was = contractIn(bytes);
  if (was === version) return bytes;
  // Decode each code unit as one character, so that writing the text back reproduces every other byte.
  const encoding = encodingOf(bytes);
  const unit = encoding.startsWith('utf-16') ? 'utf16le' : 'latin1';
  const ordered = (data: Buffer): Buffer => (encoding === 'utf-16be' ? Buffer.from(data).swap16() : data);
  const text = was === undefined ? undefined : edit(ordered(bytes).toString(unit), version);
  const stamped = text === undefined ? undefined : ordered(Buffer.from(text, unit));
  return stamped && contractIn(stamped) === version ? stamped : undefined;
}

function edit(whole: string, version: string): string | undefined {
  const bom = [UTF8_BOM, '\ufeff'].find((mark) => whole.startsWith(mark)) ?? '';
  const text = whole.slice(bom.length);
  const { contents } = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { logLevel: 'silent' });
  if (!isMap(contents)) return undefined;
  const splice = (from: number, to: number, put: string): string => bom + text.slice(0, from) + put + text.slice(to);

  const pair = contents.items.find(({ key }) => isScalar(key) && key.value === 'contract');
  if (!pair) {
    const [start] = contents.range;
    if (contents.flow) return splice(start + 1, start + 1, `"contract": "${version}", `);
    const indent = /[ ]*$/.exec(text.slice(0, start))?.[0];
    return splice(start, start, `contract: ${version}${/\r\n?|\n/.exec(text)?.[0] ?? '\n'}${indent}`);
  }
  const { value } = pair;
  if (!isScalar(value) && !isAlias(value)) return undefined;
  const [start, end] = value.range;
  const old = isScalar(value) ? value.source.trim() : '';
  const at = old ? text.slice(start, end).lastIndexOf(old) : -1;
  if (at >= 0) return splice(start + at, start + at + old.length, version);
  return splice(start, end, `${text[start - 1] === ':' ? ' ' : ''}${version}${text[end] === '#' ? ' ' : ''}`);
}
