// Connects DSH to Suzu's engine. No hook here may fail or hold up a chat: each is guarded and has a deadline.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { Chat } from './chat.mjs';
import { registerCommands } from './commands.mjs';
import { Engine, Unavailable } from './engine.mjs';
import { Folder, readJson } from './folder.mjs';
import { Model, compactNow } from './model.mjs';

// Nothing is in `inject`: DSH would leave the plugin asleep, and silent, if an upgrade renamed a service.
export const name = 'suzu-memory';

export function apply(ctx, given) {
  const config = given ?? {};
  const profile = ctx.get('profileContext');
  const home = profile?.home ?? process.env.DSH_HOME ?? path.join(os.homedir(), '.dsh');
  const base = profile?.dir ?? home;
  const root = path.resolve(base, (config.dataRoot || 'suzu-memory').replace(/^~(?=$|[\\/])/, () => os.homedir()));
  const folder = new Folder(root, profile?.name ?? '');
  const model = new Model(ctx);
  const engine = new Engine({
    folder,
    launch: () => launchOf(config, home, base, root),
    hello: { profile: profile?.dir ?? '', config },
    operations: {
      model: (request, signal) => model.complete(request, signal),
      compact: ({ session }, signal) => compactNow(ctx, session, signal),
      problems: ({ problems }) => folder.report('work', ...problems),
    },
  });
  const shim = { ctx, folder, engine, model, hookMs: config.hookTimeoutMs ?? 2000 };
  const chats = new Map();
  ctx.effect(() => () => {
    engine.close();
    for (const chat of chats.values()) chat.close();
    folder.close();
  });

  // In a subagent's session the "user" is the parent model.
  const isChat = session => session.header.origin !== 'subagent';
  const chatOf = (agent, isNew = false) => {
    if (agent && !chats.has(agent) && isChat(agent.session)) chats.set(agent, new Chat(shim, agent, isNew));
    return chats.get(agent);
  };
  const guarded = async (part, work) => {
    try {
      const result = await work();
      folder.report(part);
      return result;
    } catch (error) {
      const advice = 'Run `suzu doctor`; if DSH was upgraded, upgrade Suzu.';
      if (!(error instanceof Unavailable)) folder.report(part, `${part} failed in DSH (${error?.message}). ${advice}`);
    }
  };

  ctx.on('session/event', (session, event) => {
    if (!['user/message', 'assistant/message', 'compaction/start'].includes(event.type)) return;
    guarded('Capture', () => {
      if (!isChat(session) || !folder.switchOf(session.id)) return;
      if (event.type === 'compaction/start') return engine.tell('compacting', { session: session.id });
      if (event.type === 'user/message' && event.data.source.kind !== 'user') return;
      folder.drop(session.id, { ...event, data: spoken(event.data) });
    });
  });

  // Not awaited: it only gives the engine a head start.
  ctx.on('agent/created', ({ agent, source }) => {
    guarded('Offering the tools', () => chatOf(agent, source !== 'resume')?.refresh());
  });
  ctx.on('agent/disposed', ({ agent }) => void chats.delete(agent));

  ctx.on('system-prompt/assemble', async (_draft, context, next) => {
    const chat = await guarded('Finding the chat', () => chatOf(context.agent));
    // DSH lists the tools before it calls this hook, so a change means assembling once more.
    const again = await guarded('Offering the tools', async () => {
      await chat?.refresh();
      return chat?.retooled() && ctx.get('systemPrompt').assemble(context);
    });
    if (again) return again;
    const prompt = await next();
    return (await guarded('The persona', () => chat?.withPersona(prompt))) ?? prompt;
  });

  ctx.on('agent/pre-step', async ({ agent, step, signal }, next) => {
    const chat = chats.get(agent);
    if (!chat?.on) return next();
    await guarded('Early compaction', () => chat.compactEarly(signal));
    const decision = await next();
    if (decision.kind !== 'enter') return decision;
    const messages = await guarded('The snapshot', () => chat.withMemory(decision.messages, step));
    return messages ? { ...decision, messages } : decision;
  });

  ctx.on('llm/stream', (options, next) => {
    if (options.purpose !== 'compaction') return next();
    return model.intercept(options, next, engine, id => folder.switchOf(id));
  });

  ctx.inject(['commands'], ({ commands }) => registerCommands(commands, shim));
}

// Reasoning, tool calls and attachments do not reach the inbox.
function spoken({ message, ...data }) {
  const { id, source, content } = message ?? data;
  const body = { id, source: { kind: source.kind }, content: content.filter(block => block.type === 'text') };
  return message ? { message: body } : body;
}

function launchOf(config, home, base, root) {
  const installed = path.join(base, 'suzu-shim', 'engine.json');
  const python = config.python ?? (fs.existsSync(installed) ? readJson(installed).python : undefined);
  // -P keeps the working folder off Python's import path.
  const [command, ...args] = python ? [python, '-P', '-m', 'suzu_engine'] : ['suzu'];
  return { command, args: [...args, '--data', root, 'serve'], cwd: base, env: { ...process.env, DSH_HOME: home } };
}
