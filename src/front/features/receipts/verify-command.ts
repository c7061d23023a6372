import { count } from '../../../core/text/words.ts';
import { type Verification, verifyFiles } from '../../../features/receipts/index.ts';
import { type Command, EXIT } from '../../cli/command.ts';
import { indent, lines, oneLine } from '../../cli/render/text.ts';
import type { Session } from '../../cli/session.ts';

const LISTED_SUBJECTS = 20;

interface Options {
  key: string;
  passkeys?: string;
  file?: string[];
  commit?: string[];
  anyStatus?: boolean;
}

export const verify: Command<Options> = {
  usage: 'verify <receipt>',
  summary: 'Check a receipt, and that files were approved, with no project or network',
  examples: ['verify receipt.json --key countersign.pub --file dist/app.tar.gz'],
  options: (parser) =>
    parser
      .requiredOption('--key <file>', 'the public key that you trust')
      .option('--file <path>', 'a file that must have been approved; repeat it for more', collect)
      .option('--commit <id>', 'the whole id of a commit that must have been approved', collect)
      .option('--passkeys <file>', 'the passkeys that must have signed, from "passkey list --json"')
      .option('--any-status', 'accept a run that has not succeeded'),
  async run(session, [receipt = ''], { key, passkeys, file: files = [], commit: commits = [], anyStatus = false }) {
    const result = await verifyFiles({ cwd: session.cwd, receipt, key, passkeys, files, commits, anyStatus });
    return { json: result, text: () => render(result, session), exit: result.ok ? EXIT.done : EXIT.failed };
  },
};

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function render({ reason, statement, artifacts }: Verification, { style }: Session): string {
  if (reason !== null || !statement)
    return lines(...(reason ?? '').split('\n').map((line) => `${style.mark('error')} ${oneLine(line)}`));
  const { run, consents } = statement.predicate;
  const approvals = consents.flatMap(({ gate, approvals: all }) =>
    all.map(({ by, at, option, assertion }) =>
      oneLine(`${by.name} answered "${option}" at ${gate}${assertion ? ' with a passkey' : ''}, ${at}`),
    ),
  );
  const subjects = statement.subject.slice(0, LISTED_SUBJECTS);
  const unlisted = statement.subject.length - subjects.length;
  return lines(
    `${style.mark('ok')} ${oneLine(`The receipt is genuine: ${run.id} of ${run.workflow}, ${run.status}.`)}`,
    indent(lines(...approvals)),
    ...artifacts.map(({ name, subject }) => `${style.mark('ok')} ${oneLine(`${name} was approved, as ${subject}.`)}`),
    artifacts.length === 0 &&
      lines(
        `No file was checked. The receipt has ${count(statement.subject.length, 'subject')}:`,
        ...subjects.map(({ name, digest }) => indent(oneLine(`${digest.sha256 ?? digest.gitCommit} ${name}`))),
        unlisted > 0 && indent(`and ${unlisted} more`),
      ),
  );
}
