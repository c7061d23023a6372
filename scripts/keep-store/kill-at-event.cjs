// An event is turned into JSON before it is stored, whichever the database, so one hook serves both.
const { stringify } = JSON;
JSON.stringify = (...args) => {
  const text = stringify(...args);
  if (text?.includes(`"${process.env.KILL_AT_EVENT}"`)) process.kill(process.pid, 'SIGKILL');
  return text;
};
