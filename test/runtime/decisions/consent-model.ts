const YES = ['approve', 'sign'];
const PEOPLE = ['person', 'colleague'];
const CHANGES = ['draft', 'edit', 'restore', 'remove', 'outside'];

/**
 * What consent means, written apart from the engine. It reads a log of what steps did to each item's file and of the
 * answers that were accepted, as lines of `WHAT ITEM BYTES`, or `answer ITEM BYTES BY OPTION` with the bytes that the
 * one who answered had been shown. If `rejectionStopsItem`, a rejected item needs no consent, but must not have been used.
 */
export function judgeLog(lines: string[], items: string[], rejectionStopsItem: boolean) {
  const faults: string[] = [];
  const states = new Map(
    items.map((item) => [item, { bytes: '', answer: undefined, isTidied: false, isMisused: false }]),
  );
  const isYes = ({ answer }, bytes) => YES.includes(answer?.option) && answer.shown === bytes;
  const isConsent = (state, bytes) => isYes(state, bytes) && PEOPLE.includes(state.answer.by);

  for (const line of lines) {
    const [what, item, bytes, by, option] = line.split(' ');
    const state = states.get(item);
    if (what === 'answer') {
      if (by !== 'agent' && by !== 'timer' && bytes !== state.bytes) faults.push(`"${line}" was accepted unseen`);
      Object.assign(state, { answer: { by, option, shown: by === 'agent' ? state.bytes : bytes }, isTidied: false });
    } else if (CHANGES.includes(what)) {
      state.isTidied = what === 'remove' && (state.isTidied || state.answer?.shown === state.bytes);
      state.bytes = bytes;
    } else if (bytes !== '') {
      // A step that looks at the answer, or is in `finally`, runs only on approved bytes. Any other costs the consent.
      if (what !== 'send' && !isYes(state, bytes)) faults.push(`"${line}" ran with no approval of those bytes`);
      if (what === 'send' && YES.includes(state.answer?.option) && !isYes(state, bytes))
        faults.push(`"${line}" sent other bytes than were approved`);
      if (what !== 'finally' && !isConsent(state, bytes)) state.isMisused = true;
    }
  }
  const isLeftOut = ({ answer }) => rejectionStopsItem && answer?.option === 'reject';
  const hasConsent = [...states.values()].every(
    (state) =>
      !state.isMisused && (isLeftOut(state) || isConsent(state, state.isTidied ? state.answer.shown : state.bytes)),
  );
  return { faults, hasConsent };
}
