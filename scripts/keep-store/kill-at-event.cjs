// An event is turned into JSON before either database stores it, so this is the last moment that both have in common.
const { stringify } = JSON;
JSON.stringify = (value, ...rest) => {
  if (value?.type === process.env.KILL_AT_EVENT) process.kill(process.pid, 'SIGKILL');
  return stringify(value, ...rest);
};
