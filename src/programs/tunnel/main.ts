import { messageOf } from '../../core/errors.ts';
import { tunnelTo } from '../network/list-proxy.ts';

// A ProxyCommand for ssh: it joins its input and output to a host, through the proxy of a network list.
const [proxy = '', host = '', port] = process.argv.slice(2);

function fail(error: unknown): never {
  console.error(messageOf(error));
  process.exit(1);
}

tunnelTo(proxy, { host, port: Number(port) }).then((socket) => {
  socket.on('error', fail).on('close', () => process.stdin.destroy());
  process.stdin.pipe(socket).pipe(process.stdout);
}, fail);
