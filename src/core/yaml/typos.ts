import { type Document, isPair, isScalar, type Range, type Scalar, visit, type YAMLError } from 'yaml';

/** A mistake of typing or pasting, at an offset in the file. */
export interface Typo {
  offset: number;
  rule: string;
  problem: string;
  fix: string;
}

/** An unusual space where YAML needs a plain one, or a word processor's dash or bullet where it needs a hyphen. */
const LOOKALIKE = /^ *(?:- +)*(?:[\w-]+:|-)?[\u00a0\u2000-\u200d\u202f\u2060\u3000\ufeff]|^ *[–—•](?= )/gm;

/** Hints for syntax errors, chosen by the text of the line. */
const SYNTAX_FIXES: [line: RegExp, fix: string][] = [
  [/^(<{7}|={7}|>{7})/, 'Finish the merge that left these conflict markers.'],
  [/^```/, 'Remove the Markdown fence around the YAML.'],
  [/[:,[]\s*[‘“]/, 'Retype the curly quotes as straight ones.'],
  [/[{[](?:[^"']|"[^"]*"|'[^']*')*?\$\{\{/, 'Inside { } or [ ], put a value that holds ${{ }} in quotes.'],
  [/^[\s-]*(-[a-z]|[\w-]+:[^\s/])/, 'Put a space after the "-" or the ":".'],
  [/: +[*@`%]/, 'Put the value in quotes: YAML reads its first character as its own.'],
  [/run: +["'[{]/, 'Write a command that starts with a quote or a bracket on the line after "run: |".'],
];

const PROSE_KEYS = new Set(['description', 'prompt', 'checkpoint', 'text', 'label']);
const COMMENT_OR_HEREDOC = /(^|\s)#.*|<<[\s\S]*/g;
const QUOTED = /\\.|"(?:\\.|[^"\\])*"|'[^']*'/g;
const BARE_BRACES = /(?:(?<!\$)\{\{|\$\{)\s*((?:inputs|vars|steps)\.[\w.-]+)/;
/** A quick test that spares most files the walk in `misreadings`. */
const MAY_BE_MISREAD = new RegExp(`[‘“\u00a0]|\\S[ \\t]+#|${BARE_BRACES.source}`);

/**
 * The first syntax error or lookalike character in a file. Later errors are left out, because the first usually causes
 * them.
 */
export function firstSyntaxTypo(text: string, document: Document): Typo | undefined {
  const [error] = [...document.errors, ...document.warnings.filter(isUnknownTag)];
  let ranges: Range[] | undefined;
  for (const { index, 0: lead } of text.matchAll(LOOKALIKE)) {
    const offset = index + lead.length - 1;
    ranges ??= textRanges(document, error === undefined).reverse();
    while ((ranges.at(-1)?.[1] ?? Infinity) <= offset) ranges.pop();
    if ((ranges.at(-1)?.[0] ?? Infinity) < index) continue;
    const code = `U+${text.charCodeAt(offset).toString(16).toUpperCase().padStart(4, '0')}`;
    const problem = /[–—•]$/.test(lead)
      ? `This dash (${code}) is not a hyphen.`
      : `This is not a plain space (${code}).`;
    return { offset, rule: 'syntax', problem, fix: 'Retype it, and any others that were pasted with it.' };
  }
  if (!error) return undefined;
  const [offset] = error.pos;
  return { offset, rule: 'syntax', problem: `${error.message}.`, fix: syntaxFix(error, lineAt(text, offset)) };
}

/** Values that are valid YAML, and are probably not read as their author meant. */
export function misreadings(text: string, document: Document): Typo[] {
  const typos: Typo[] = [];
  if (!MAY_BE_MISREAD.test(text)) return typos;
  visit(document, {
    Scalar(role, scalar, ancestors) {
      if (role === 'key' || !scalar.range || typeof scalar.value !== 'string') return;
      const key = ancestors.findLast(isPair)?.key;
      const after = text.slice(scalar.range[1], scalar.range[2]);
      const typo = misreadText(scalar as Scalar<string>, isScalar(key) ? String(key.value) : '', after);
      if (typo) typos.push({ offset: scalar.range[0], rule: 'misread', ...typo });
    },
  });
  return typos;
}

type Explanation = Pick<Typo, 'problem' | 'fix'>;

function misreadText({ value, type }: Scalar<string>, key: string, after: string): Explanation | undefined {
  const isPlain = type === 'PLAIN';
  const unquoted = value.replace(QUOTED, '');
  const hasOpenQuote = (key === 'run' ? /["']/ : /"/).test(unquoted);
  if (isPlain && /^[ \t]+#/.test(after) && (hasOpenQuote || /^[ \t]+#\d/.test(after)))
    return { problem: 'This value ends at " #", which starts a comment.', fix: 'Put it in quotes, or after "|".' };
  if (key === 'run' && /(^|[\s=])[‘“]|\u00a0/.test(unquoted.replace(COMMENT_OR_HEREDOC, '')))
    return {
      problem: 'The shell reads a curly quote or a no-break space in this command as a letter.',
      fix: 'Retype it, or if it is meant, put it inside straight quotes.',
    };
  if (isPlain && !PROSE_KEYS.has(key) && /^[‘“].*[’”]$/s.test(value))
    return { problem: 'These curly quotes are part of the value.', fix: 'Retype them as straight ones.' };
  const name = key === 'description' ? undefined : BARE_BRACES.exec(value)?.[1];
  return name ? { problem: `${name} is not filled in here.`, fix: `Write \${{ ${name} }}.` } : undefined;
}

/**
 * The ranges of the scalars, whose text may have any character. In an invalid file, plain scalars are left out, because
 * they may span lines by accident.
 */
function textRanges(document: Document, isValid: boolean): Range[] {
  const ranges: Range[] = [];
  visit(document, {
    Scalar(_, { type, range }) {
      if (range && (isValid || type !== 'PLAIN')) ranges.push(range);
    },
  });
  return ranges;
}

/** YAML parses `when: !vars.done` as a tag, which would silently drop the condition. */
function isUnknownTag(warning: YAMLError): boolean {
  return warning.code === 'TAG_RESOLVE_FAILED';
}

function syntaxFix({ code }: YAMLError, line: string): string {
  if (code === 'TAB_AS_INDENT') return 'Indent with spaces.';
  if (code === 'TAG_RESOLVE_FAILED') return 'Put text that starts with "!" in quotes.';
  if (code === 'BAD_DQ_ESCAPE') return 'Double the backslash, or use single quotes.';
  const [, fix] = SYNTAX_FIXES.find(([pattern]) => pattern.test(line)) ?? [];
  if (fix) return fix;
  if (code === 'BAD_INDENT') return 'Line up the keys of one map, and close every bracket.';
  return 'Check the indentation. Put text that holds ": ", " #", quotes or braces in quotes, or after "|".';
}

function lineAt(text: string, offset: number): string {
  const start = text.lastIndexOf('\n', offset - 1) + 1;
  return text.slice(start, start + 300).split('\n')[0] ?? '';
}
