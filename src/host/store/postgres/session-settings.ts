/**
 * What every session of ours needs, whatever defaults the server, the database or the user has. A transaction waits
 * for a lock and must then see what the last holder wrote, which only "read committed" shows it. It may wait long, and
 * an owner's idle session is what keeps its lock, so no timeout may end either. The driver reads only ISO dates.
 * Going through pg_settings skips a setting that this version of Postgres lacks.
 */
export const SESSION_SETTINGS = `
  select set_config(name, wanted, false) from pg_settings join (values
    ('default_transaction_isolation', 'read committed'), ('DateStyle', 'ISO'),
    ('statement_timeout', '0'), ('lock_timeout', '0'), ('idle_session_timeout', '0'), ('transaction_timeout', '0')
  ) as ours (name, wanted) using (name)`;
