import { ONCE, SOFT_GATE_MS } from './fleet.mjs';

/** Every promise that was broken, given what `observe` found once all had settled. */
export function faultsIn(seen) {
  return [answerFaults, runFaults, lockFaults, signalFaults, upgradeFaults, reviewFaults, leftovers].flatMap(
    (check) => [...check(seen)],
  );
}

function* answerFaults({ decisions, acknowledged }) {
  const byId = new Map(decisions.map((decision) => [decision.id, decision]));
  const answered = new Set();
  for (const { id, option, by } of acknowledged) {
    const isRecorded = byId.get(id)?.answers.some((answer) => answer.option === option && answer.by.name === by);
    if (answered.has(`${id} ${by}`)) yield `Two answers of ${by} to ${id} were acknowledged.`;
    else if (!isRecorded) yield `The answer "${option}" of ${by} to ${id} was acknowledged, and is lost.`;
    answered.add(`${id} ${by}`);
  }
  for (const { id, decided_by, decided_at, opened_at } of decisions)
    if (decided_by?.kind === 'timer' && Date.parse(decided_at) - Date.parse(opened_at) < SOFT_GATE_MS)
      yield `The timer of ${id} came early.`;
}

function* runFaults({ runs, marks }) {
  const marksByRun = new Map(runs.map(({ id }) => [id, []]));
  for (const mark of marks) {
    if (marksByRun.has(mark.run)) marksByRun.get(mark.run).push(mark);
    else yield `${mark.run} started "${mark.step}", and is not in the journal.`;
  }
  for (const run of runs) {
    const { id, workflow, status, error } = run;
    if (status === 'succeeded') yield* stepFaults(run, marksByRun.get(id));
    else yield `${workflow} ${id} is ${status}. ${error ?? ''}`;
  }
}

/** The marks are the steps' own word, so they show a repeat that the journal has forgotten. */
function* stepFaults({ id, steps }, marks) {
  const scripts = steps.filter(({ kind }) => kind === 'run');
  for (const { path, history } of scripts)
    if (history.slice(0, -1).some(({ status }) => status !== 'interrupted')) yield `${id} repeated ${path}.`;

  const order = [...new Set(scripts.map((step) => step.id))];
  for (const item of new Set(marks.map((mark) => mark.item))) {
    const places = marks.filter((mark) => mark.item === item).map(({ step }) => order.indexOf(step));
    if (places.some((place, index) => place < (places[index - 1] ?? 0))) yield `${id} went back to a finished step.`;
  }

  for (const step of order) {
    const visits = scripts.filter((visit) => visit.id === step);
    const keys = marks.filter((mark) => mark.step === step).map(({ key }) => key);
    if (keys.length > visits.reduce((sum, { attempts }) => sum + attempts, 0))
      yield `${id} ran "${step}" off the record.`;
    if (step === ONCE && new Set(keys).size < keys.length) yield `${id} started "${step}" twice.`;
    const finished = visits.filter(({ history }) => history.at(-1)?.status === 'succeeded');
    if (new Set(keys).size < finished.length) yield `${id} has "${step}" as done, and it never ran.`;
  }
}

/** A shell that writes after a later one has started was still alive when the lock changed hands. */
function* lockFaults({ held, locks }) {
  let holder;
  for (const [word, shell, run] of held) {
    if (word === 'start') holder = shell;
    else if (shell !== holder) yield `${run} was at work while another step held the lock.`;
  }
  for (const { name } of locks) yield `The lock "${name}" was never freed.`;
}

/** Each run is sent the data 1 and then 2, each until it is acknowledged, and then once more. */
function* signalFaults({ runs }) {
  for (const { id, workflow, status, signals, outputs } of runs) {
    if (workflow !== 'signalled' || status !== 'succeeded') continue;
    if (signals.length !== 2) yield `${id} counted ${signals.length} signals, and was sent two.`;
    if (String(outputs.taken) !== '1,2') yield `The waits of ${id} took ${outputs.taken}.`;
  }
}

function* upgradeFaults({ folders, rungs }) {
  for (const { name, versions, backups } of folders) {
    if (versions.some((version) => version !== rungs)) yield `${name} is not wholly on the last contract.`;
    for (let n = 1; n <= rungs; n++)
      if (!backups.includes(`archive-${n - 1}`)) yield `${name} has no backup of what rung ${n} removed.`;
  }
}

/** Each run of `feed` raises one concern, so its finding counts the reviews that were applied. */
function* reviewFaults({ runs, findings }) {
  for (const { id, workflow, status, pulse } of runs)
    if (status === 'succeeded' && pulse.status !== 'reviewed')
      yield `${workflow} ${id} was not reviewed: ${pulse.reason}`;
  const raised = runs.filter(({ workflow }) => workflow === 'feed').length;
  const counted = findings.find(({ workflow, rule }) => workflow === 'feed' && rule === 'concern')?.count ?? 0;
  if (counted !== raised) yield `${raised} runs raised a concern, and its finding counts ${counted}.`;
}

function* leftovers({ unended, processes, damage }) {
  for (const { id, purpose, status } of unended) yield `The ${purpose} run ${id} was left ${status}.`;
  for (const line of processes) yield `A process is left: ${line}`;
  for (const { place, problem } of damage) yield `Audit: ${place}: ${problem}`;
}
