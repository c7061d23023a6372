// Scanners cannot see the libraries inside a bundle, so the build lists them, with their licences.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const read = (...path) => readFileSync(join(root, ...path), 'utf8');
const standardText = (license) => join('scripts', 'licences', `${license}.txt`);
const hasStandardText = (license) => existsSync(join(root, standardText(license)));

/** The licences of libraries that come only as a copy inside another. Their texts are in scripts/licences/. */
const NOT_INSTALLED = { 'content-type': 'MIT' };

/** The folder of the library that a file belongs to, as package-lock.json names it. Undefined for our own files. */
export function libraryFolder(file) {
  return /node_modules\/(.*\/node_modules\/)?(@[^/]+\/)?[^/]+/.exec(file)?.[0];
}

/** One entry for each version of a library that any of these files belongs to or contains, sorted by name. */
export function librariesOf(files) {
  const locked = JSON.parse(read('package-lock.json')).packages;
  const folders = new Set(files.flatMap((file) => libraryFolder(file) ?? []));
  const installed = [...folders].map((folder) => ({
    ...installedLibrary(folder),
    integrity: locked[folder]?.integrity,
  }));
  const all = [...[...new Set(files)].flatMap(copiedLibraries), ...installed];
  const libraries = new Map(all.map((library) => [`${library.name} ${library.version}`, library]));
  return [...libraries.keys()].sort().map((key) => libraries.get(key));
}

function installedLibrary(folder) {
  const { name, version, license } = JSON.parse(read(folder, 'package.json'));
  const texts = readdirSync(join(root, folder))
    .filter((file) => /^(licen[cs]e|notice)/i.test(file))
    .map((file) => read(folder, file).trim());
  if (typeof license !== 'string') throw new Error(`${folder} names no licence, so it cannot be bundled.`);
  if (texts.length === 0 && !hasStandardText(license))
    throw new Error(`${folder} has no licence file. Put the text of ${license} in ${standardText(license)}.`);
  return { name, version, license, texts };
}

/** The MCP libraries are published with others bundled into them. Only their bundler's comments say which. */
function copiedLibraries(file) {
  if (!libraryFolder(file) || !/\.[cm]?js$/.test(file) || !existsSync(file)) return [];
  const marks = readFileSync(file, 'utf8').matchAll(/^\/\/#region \S*\/\.pnpm\/(@?[^@/]+)@([^_/]+)/gm);
  const copies = new Map([...marks].map(([, name, version]) => [name.replace('+', '/'), version]));
  return [...copies].map(([name, version]) => ({ ...licenceOfCopy(name), name, version }));
}

function licenceOfCopy(name) {
  const license = NOT_INSTALLED[name];
  return license ? { license, texts: [read(standardText(name)).trim()] } : installedLibrary(`node_modules/${name}`);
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
