/**
 * Settings that every session needs, whatever the defaults of the server, the database or the user. After waiting for a
 * lock, a transaction must see what the previous holder wrote, which needs "read committed". Timeouts are off because
 * that wait may be long, and because an owner's idle session is what keeps its lock. The driver parses only ISO dates.
 * The join with pg_settings skips any setting that this version of Postgres lacks.
 */
export const SESSION_SETTINGS = `
  select set_config(name, wanted, false) from pg_settings join (values
    ('default_transaction_isolation', 'read committed'), ('DateStyle', 'ISO'),
    ('statement_timeout', '0'), ('lock_timeout', '0'), ('idle_session_timeout', '0'), ('transaction_timeout', '0')
  ) as ours (name, wanted) using (name)`;
