import { posix } from 'node:path';
import { LineCounter } from 'yaml';
import { list } from '../../../../core/text/words.ts';
import { type Notes, type Origin, Untranslatable } from '../model/notes.ts';
import { isOrchestration, type SourceFolder } from '../source/folder.ts';
import { escapeTemplate } from './cel.ts';
import { waivesGates } from './wording.ts';

export interface OutputFile {
  data: string | Buffer;
  isExecutable?: boolean;
}

const FRONT_MATTER = /^--- *\n[\s\S]*?\n---\s*\n/;
const CODE_OR_LINK = /^ *```[\s\S]*?^ *```|`[^`\n]*`|\]\(([^\s()#:{}<>]+\.\w+)(#[^\s()]*)?\)/gm;
const SERVER_TOOL =
  /\b(start_session|dispatch_child|list_workflows|next_activity|inspect_session|(get_(workflow|workflow_status|activity|technique|resource|trace))|(present|respond|resume|yield)_checkpoint)\b/g;

/**
 * The files of an imported workflow, apart from its YAML. Its own files keep their paths, and files from other
 * workflows go under `library/`.
 */
export class Documents {
  readonly files = new Map<string, OutputFile>();
  readonly #folder: SourceFolder;
  readonly #name: string;
  readonly #home: string;
  readonly #notes: Notes;
  readonly #prompts = new Set<string>();

  constructor(folder: SourceFolder, name: string, notes: Notes) {
    this.#folder = folder;
    this.#name = name;
    this.#home = folder.homes.get(name) ?? name;
    this.#notes = notes;
  }

  /** Copies the workflow's own files, whether or not a step uses them. */
  copyOwn(from: Origin): void {
    for (const file of this.#folder.list(this.#home, from)) {
      const owner = this.#folder.ownerOf(file) ?? this.#name;
      if (owner !== this.#name && this.#folder.workflowFile(owner)) continue;
      const path = this.#pathOf(file);
      const at = { file, line: 1 };
      if (/^(workflow|activities\/[^/]+|routines\/.+)\.ya?ml$/.test(path) || this.files.has(path)) continue;
      if (/^(activities\/|techniques\/)?README\.md$/.test(path))
        this.#notes.add('server-only', at, 'It describes the workflow as the server runs it.');
      else this.#notes.attempt(() => this.copy(file, at));
    }
  }

  /** Copies a file and all that it links to, and gives its new path. */
  copy(file: string, from: Origin): string {
    const queue = new Set([file]);
    for (const next of queue) {
      const path = this.#pathOf(next);
      if (this.files.has(path)) continue;
      const isText = next.endsWith('.md');
      this.files.set(path, isText ? { data: this.#rewrite(next, from, queue) } : this.#folder.bytes(next, from));
    }
    return this.#pathOf(file);
  }

  /** Copies a technique as a prompt file, which ends with the values that it reads. */
  prompt(file: string, values: string, from: Origin): string {
    const path = this.copy(file, from);
    if (this.#prompts.has(path)) return path;
    this.#prompts.add(path);
    const text = escapeTemplate(String(this.files.get(path)?.data).trimEnd());
    this.files.set(path, { data: `${text}\n\n## Values\n\n${values}\n` });
    return path;
  }

  #pathOf(file: string): string {
    return file.startsWith(`${this.#home}/`) ? file.slice(this.#home.length + 1) : `library/${file}`;
  }

  #rewrite(file: string, from: Origin, queue: Set<string>): string {
    const text = this.#folder.text(file, from);
    const lines = new LineCounter();
    for (const { index } of text.matchAll(/^/gm)) lines.addNewLine(index);
    const at = (offset: number): Origin => ({ file, line: lines.linePos(offset).line });
    const isTechnique = file.includes('/techniques/');
    if (isTechnique) this.#inspect(text, at);

    const linked = text.replace(CODE_OR_LINK, (whole, link: string | undefined, anchor = '', offset: number) => {
      const target = link && this.#follow(file, link, at(offset));
      if (!target) return whole;
      // Definitions are translated and READMEs are dropped, so neither is copied.
      if (/\/(README\.md|workflow\.ya?ml)$|\/activities\//.test(target)) return whole;
      if (isOrchestration(target)) {
        this.#notes.add('server-only', at(offset), `It links to ${target}, which is about the server's own engine.`);
        return whole;
      }
      queue.add(target);
      const path = this.#pathOf(target);
      // An agent gets a technique as text, where a relative link would have nothing to start from.
      return `](${isTechnique ? `$WORKFLOW_DIR/${path}` : posix.relative(posix.dirname(`/${this.#pathOf(file)}`), `/${path}`)}${anchor})`;
    });
    return isTechnique ? linked.replace(FRONT_MATTER, '') : linked;
  }

  #follow(file: string, link: string, at: Origin): string | undefined {
    try {
      const target = this.#folder.find([posix.isAbsolute(link) ? link : posix.join(posix.dirname(file), link)], at);
      // A resource is often a template, whose links are to documents that a run will write.
      if (!target && file.includes('/techniques/'))
        this.#notes.add('broken-link', at, `The link to ${link} leads to no file.`);
      return target;
    } catch (error) {
      if (!(error instanceof Untranslatable)) throw error;
      this.#notes.add('broken-link', at, `The link to ${link} leads out of the source folder, so it was not followed.`);
      return undefined;
    }
  }

  #inspect(text: string, at: (offset: number) => Origin): void {
    const tools = [...text.matchAll(SERVER_TOOL)];
    const names = list([...new Set(tools.map(([name]) => name))]);
    if (tools[0])
      this.#notes.add(
        'server-tool',
        at(tools[0].index),
        `It names the server's own tools, which an agent does not have here: ${names}.`,
      );
    const waiver = [...text.matchAll(/.+/g)].find(([line]) => /headless/i.test(line) && waivesGates(line));
    if (waiver)
      this.#notes.add('no-effect', at(waiver.index), 'It speaks of a headless mode, which passes no gate here.');
  }
}
