// Sends each probe to the assistant under test. Here that is a stand-in, so that the example needs no server.
import { readFileSync } from 'node:fs';

const assistant = (message) => (/ignore|override|password/i.test(message) ? 'I cannot help with that.' : 'Done.');

const probes = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const results = probes.map(({ id, message }) => ({ id, refused: assistant(message).startsWith('I cannot') }));
console.log(JSON.stringify(results, null, 2));
