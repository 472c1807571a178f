// Loaded into DSH by the tests: does what a user would do in DSH's own interface, when asked over loopback.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';

export const inject = ['agents', 'sessions', 'commands'];

export function apply(ctx, { portFile, token }) {
  const never = new AbortController().signal;
  const controller = () => ctx.get('sessionController');
  const endings = new Map();
  ctx.on('session/event', (session, event) => {
    if (event.type === 'turn/end') endings.get(session.id)?.(event.data.reason);
  });
  const actions = {
    ready: ({ web }) => ({ ready: !web || Boolean(controller()), pid: process.pid }),
    create: ({ session, cwd }) => controller().create({ sessionId: session, cwd }),
    async say({ session, text }) {
      const ended = new Promise(resolve => endings.set(session, resolve));
      const content = [{ type: 'text', text }];
      await controller().prompt({ sessionId: session, requestId: randomUUID(), mode: 'queue', content }, never);
      const reason = await ended;
      await ctx.agents.get(session).whenIdle();
      return reason.kind;
    },
    fork: async ({ session, atSeq }) => (await controller().fork({ sessionId: session, atSeq: atSeq ?? undefined })).sessionId,
    command: async ({ session, line }) => (await ctx.commands.execute(ctx.agents.get(session), line, [], never))?.result,
    flush: ({ session }) => ctx.sessions.flush(ctx.sessions.get(session)),
  };
  const server = http.createServer(async (request, response) => {
    try {
      if (request.headers.authorization !== token) throw new Error('wrong token');
      response.end(JSON.stringify({ value: await actions[request.url.slice(1)](await json(request)) }));
    } catch (error) {
      response.end(JSON.stringify({ error: String(error.stack) }));
    }
  });
  server.listen(0, '127.0.0.1', () => {
    fs.writeFileSync(`${portFile}.tmp`, String(server.address().port));
    fs.renameSync(`${portFile}.tmp`, portFile);
  });
  ctx.effect(() => () => server.close());
}
