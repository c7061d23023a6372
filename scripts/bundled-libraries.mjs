// Scanners cannot see the libraries inside a bundle, so the build lists them, with their licences.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (...path) => readFileSync(join(root, ...path), 'utf8');
const standardText = (license) => join('scripts', 'licences', `${license}.txt`);
const hasStandardText = (license) => existsSync(join(root, standardText(license)));

/** The folder of the library that a file belongs to, as package-lock.json names it. Undefined for our own files. */
export function libraryFolder(file) {
  return /node_modules\/(.*\/node_modules\/)?(@[^/]+\/)?[^/]+/.exec(file)?.[0];
}

/** One entry for each version of a library that any of these files belongs to, sorted by name. */
export function librariesOf(files) {
  const locked = JSON.parse(read('package-lock.json')).packages;
  const libraries = new Map();
  for (const folder of new Set(files.flatMap((file) => libraryFolder(file) ?? []))) {
    const { name, version, license } = JSON.parse(read(folder, 'package.json'));
    const texts = readdirSync(join(root, folder))
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => read(folder, file).trim());
    if (typeof license !== 'string') throw new Error(`${folder} names no licence, so it cannot be bundled.`);
    if (texts.length === 0 && !hasStandardText(license))
      throw new Error(`${folder} has no licence file. Put the text of ${license} in ${standardText(license)}.`);
    libraries.set(`${name} ${version}`, { name, version, license, texts, integrity: locked[folder]?.integrity });
  }
  return [...libraries.keys()].sort().map((key) => libraries.get(key));
}

/** Some libraries ship only a reference to their licence, or no file at all, so the standard texts come last. */
export function licenceNotices(libraries) {
  const notices = libraries.map(({ name, version, license, texts }) => {
    const body = texts.length > 0 ? texts : [`The text of ${license} is at the end of this file.`];
    return [`${name} ${version} (${license})`, ...body].join('\n\n');
  });
  const standard = [...new Set(libraries.map(({ license }) => license))]
    .filter(hasStandardText)
    .map((license) => `The text of ${license}\n\n${read(standardText(license)).trimEnd()}`);
  return `${[...notices, ...standard].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

/** A CycloneDX document. It has no time or serial number, so that the same source always gives the same file. */
export function billOfMaterials(libraries) {
  const product = component('application', JSON.parse(read('package.json')));
  const components = libraries.map((library) => component('library', library));
  return {
    $schema: 'http://cyclonedx.org/schema/bom-1.6.schema.json',
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: { component: product },
    components,
    dependencies: [{ ref: product.purl, dependsOn: components.map(({ purl }) => purl) }],
  };
}

function component(type, { name, version, license, integrity }) {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  const sha512 = /^sha512-(\S+)/.exec(integrity ?? '')?.[1];
  return {
    type,
    'bom-ref': purl,
    name,
    version,
    purl,
    licenses: [license.includes(' ') ? { expression: license } : { license: { id: license } }],
    ...(sha512 && { hashes: [{ alg: 'SHA-512', content: Buffer.from(sha512, 'base64').toString('hex') }] }),
  };
}
