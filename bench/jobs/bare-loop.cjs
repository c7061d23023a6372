// `bare-loop.cjs COUNT PROGRAM [ARG...]` runs a program that many times, one after another.
const { spawn } = require('node:child_process');
const { once } = require('node:events');

async function main([count, program, ...args]) {
  for (let done = 0; done < Number(count); done++) {
    const child = spawn(program, args, { stdio: ['ignore', 'inherit', 'inherit', 'pipe'] });
    // A sandbox waits for a line on fd 3. Any other program may exit without reading it.
    child.stdio[3].on('error', () => {}).end('\n');
    const [code] = await once(child, 'exit');
    if (code !== 0) throw new Error(`${program} exited with ${code}.`);
  }
}

main(process.argv.slice(2));
