// A model that answers every prompt at once, in OpenAI's chat format. It prints its port.
import { createServer } from 'node:http';

const chunk = {
  choices: [{ index: 0, delta: { role: 'assistant', content: 'Done.' }, finish_reason: 'stop' }],
  usage: { prompt_tokens: 1, completion_tokens: 1 },
};

const server = createServer((request, response) =>
  request.resume().on('end', () => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  }),
).listen(0, '127.0.0.2', () => console.log(String(server.address().port)));
