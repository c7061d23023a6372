// Preloaded into the command line under test. It dies by SIGKILL just before or after one of its commits.
const Sqlite = require('better-sqlite3');

const [side, number] = process.env.KILL_AT_COMMIT.split(' ');
const { prepare } = Sqlite.prototype;
let commits = 0;

Sqlite.prototype.prepare = function (sql) {
  const statement = prepare.call(this, sql);
  if (sql !== 'commit') return statement;
  const run = statement.run.bind(statement);
  statement.run = (...args) => {
    const isFatal = ++commits === Number(number);
    const result = isFatal && side === 'before' ? undefined : run(...args);
    if (isFatal) process.kill(process.pid, 'SIGKILL');
    return result;
  };
  return statement;
};
