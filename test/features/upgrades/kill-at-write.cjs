// Preloaded into the command line under test. From the moment that a promotion is planned, it counts each commit and
// each write in a workflow's folder or state, and dies by SIGKILL just before the one that KILL_AT_WRITE numbers or names.
// With KILL_AFTER_EVENT, it dies just after it has committed an event of that type.
const fs = require('node:fs');
const Sqlite = require('better-sqlite3');

let writes;
let hasEvent = false;
const files = new Set();
const isOurs = (path) =>
  typeof path === 'number' ? files.has(path) : /\/project\/(workflows|\.countersign\/state)\//.test(path);

function count(name) {
  if (writes === undefined) return;
  if ([String(++writes), name].includes(process.env.KILL_AT_WRITE)) process.kill(process.pid, 'SIGKILL');
}

for (const name of ['mkdirSync', 'writeSync', 'symlinkSync', 'renameSync', 'unlinkSync', 'rmdirSync', 'rm']) {
  const owner = name === 'rm' ? fs.promises : fs;
  const real = owner[name];
  owner[name] = (...args) => {
    if (args.slice(0, name === 'symlinkSync' ? 2 : 1).some(isOurs)) count(name);
    return real(...args);
  };
}

const { openSync, closeSync } = fs;
fs.openSync = (path, flags, mode) => {
  const isWrite = flags === 'wx' && isOurs(path);
  if (isWrite) count('openSync');
  const fd = openSync(path, flags, mode);
  if (isWrite) files.add(fd);
  return fd;
};
fs.closeSync = (fd) => {
  files.delete(fd);
  closeSync(fd);
};

const { prepare } = Sqlite.prototype;
Sqlite.prototype.prepare = function (sql) {
  const statement = prepare.call(this, sql);
  const run = statement.run.bind(statement);
  statement.run = (...args) => {
    if (sql.startsWith('insert into "promotions"')) writes ??= 0;
    if (sql === 'commit') count('commit');
    hasEvent ||= String(args).includes(`"type":"${process.env.KILL_AFTER_EVENT}"`);
    const result = run(...args);
    if (hasEvent && sql === 'commit') process.kill(process.pid, 'SIGKILL');
    return result;
  };
  return statement;
};
