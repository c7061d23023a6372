import type { Command } from './command.ts';
import { answer, approve, reject } from './commands/answer.ts';
import { audit } from './commands/audit.ts';
import { backup } from './commands/backup.ts';
import { cancel } from './commands/cancel.ts';
import { demo } from './commands/demo.ts';
import { doctor } from './commands/doctor.ts';
import { ack, dismiss, findings, undismiss } from './commands/findings.ts';
import { importCommand } from './commands/import.ts';
import { inbox } from './commands/inbox.ts';
import { init } from './commands/init.ts';
import { learnings, retract } from './commands/learnings.ts';
import { logs } from './commands/logs.ts';
import { mcp } from './commands/mcp.ts';
import { move } from './commands/move.ts';
import { notices } from './commands/notices.ts';
import { pause, unpause } from './commands/pause.ts';
import { prune } from './commands/prune.ts';
import { rename } from './commands/rename.ts';
import { repair } from './commands/repair.ts';
import { restore } from './commands/restore.ts';
import { resume } from './commands/resume.ts';
import { retry } from './commands/retry.ts';
import { run } from './commands/run.ts';
import { runs } from './commands/runs.ts';
import { schedules } from './commands/schedules.ts';
import { serve } from './commands/serve.ts';
import { service } from './commands/service.ts';
import { show } from './commands/show.ts';
import { status } from './commands/status.ts';
import { token } from './commands/token.ts';
import { upgrade, upgrades } from './commands/upgrade.ts';
import { validate } from './commands/validate.ts';
import { worker } from './commands/worker.ts';

/** Every command, under the heading that help lists it by. */
export const COMMANDS: Record<string, Command[]> = {
  'Getting started': [demo, init, importCommand, validate, doctor],
  Running: [run, resume, retry, cancel, mcp],
  Deciding: [inbox, answer, approve, reject, retract],
  Upgrading: [upgrades, upgrade],
  Pulse: [findings, ack, dismiss, undismiss, repair],
  'Leaving it running': [serve, token, worker, service, schedules, pause, unpause, notices],
  Looking: [status, runs, show, logs, learnings],
  Upkeep: [audit, backup, restore, prune, move, rename],
};
