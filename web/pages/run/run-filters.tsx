import { type ReactNode, useEffect, useState } from 'react';
import { useParams } from '../../lib/use-params.ts';
import { SearchBox } from '../../ui/controls/search-box.tsx';

const TYPING_PAUSE_MS = 200;

/** The search box and the dates above a list of runs. They keep their values in the address. */
export function RunFilters(): ReactNode {
  const { get, set } = useParams();
  const dateField = (name: string, label: string): ReactNode => (
    <label className="field date-field">
      {label}
      <input type="date" max="9999-12-31" value={get(name)} onChange={({ target }) => set({ [name]: target.value })} />
    </label>
  );
  return (
    <search className="run-filters" aria-label="Runs">
      <SearchBox label="Search by input, item, error or id" />
      {dateField('from', 'From')}
      {dateField('to', 'To')}
      {['q', 'from', 'to'].some(get) && (
        <button type="button" className="button" onClick={() => set({ q: null, from: null, to: null })}>
          Clear
        </button>
      )}
    </search>
  );
}

/** The API's parameters for the search in the address. Its dates are days in the reader's own time zone. */
export function useRunSearch(): { q: string; from: string; to: string } {
  const { get } = useParams();
  const typed = get('q').trim();
  const [q, setSettled] = useState(typed);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(typed), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  // Text that is not a date is sent as it is, so that the server can read it or say what is wrong with it.
  const moment = (day: string, time: string): string => new Date(`${day}T${time}`).toJSON() ?? day;
  return { q, from: moment(get('from'), '00:00'), to: moment(get('to'), '23:59:59.999') };
}
