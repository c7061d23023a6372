import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { shortPath } from '../../../core/runs/paths.ts';
import { SPELLED_TAG } from '../../../core/yaml/yaml-scalars.ts';
import { asText } from '../files/fixtures.ts';
import type { TestSpec } from '../model/test-schema.ts';

const INLINE_BYTES = 1000;
const HEADER = '# yaml-language-server: $schema=../../../.schemas/test.schema.json\n';

/** A test that is being recorded, with its fixtures by their paths from the test's folder. */
export class Draft {
  readonly name: string;
  readonly spec: TestSpec;
  readonly fixtures = new Map<string, Buffer>();

  constructor(name: string, spec: TestSpec) {
    this.name = name;
    this.spec = spec;
  }

  /** Adds a fixture for a visit, and returns its path. */
  fixture(visit: string, name: string, bytes: Buffer): string {
    const path = `fixtures/${this.name}/${shortPath(visit).replace(/[#[]/g, '.').replaceAll(']', '')}/${name}`;
    this.fixtures.set(path, bytes);
    return path;
  }

  /** Short text goes in the test itself, and anything else in a fixture. */
  text(visit: string, name: string, bytes: Buffer): { text: string } | { text_file: string } {
    const text = bytes.length <= INLINE_BYTES ? asText(bytes) : undefined;
    return text === undefined || /(?![\t\n])\p{C}/u.test(text)
      ? { text_file: this.fixture(visit, name, bytes) }
      : { text };
  }

  /** The test itself is written last, so that it never names a fixture that is not there. */
  writeIn(folder: string): string {
    const yaml = stringify(this.spec, { aliasDuplicateObjects: false, lineWidth: 0, customTags: [SPELLED_TAG] });
    const files = [...this.fixtures, [`${this.name}.yaml`, HEADER + yaml] as const];
    for (const [path, content] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content, { flag: 'wx' });
    }
    return join(folder, `${this.name}.yaml`);
  }
}
