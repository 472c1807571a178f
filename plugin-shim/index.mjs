// Connects DSH to Suzu's engine. No hook here may fail or hold up a chat: each is guarded and has a deadline.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

import { Chat } from './chat.mjs';
import { Engine, Unavailable } from './engine.mjs';
import { Folder, readJson } from './folder.mjs';
import { Model, compactionOf } from './model.mjs';

// Nothing is in `inject`: DSH would leave the plugin asleep, and silent, if an upgrade renamed a service.
export const name = 'suzu-memory';

// Declared here so that they exist, and can say why, while the engine is down.
const COMMANDS = {
  status: { description: "Show this chat's memory, and whether it works. 查看记忆状态" },
  on: { description: 'Switch memory on for this chat. 开启本会话的记忆' },
  off: { description: 'Switch memory off for this chat. 关闭本会话的记忆' },
  maintain: { description: 'Turn what is pending into memories now. 立即整理记忆', input: { hint: '[yes | cancel]' } },
  // What the user wants forgotten must not be written to DSH's log once more.
  forget: { description: 'Erase from memory, after a preview. 预览并遗忘', input: { hint: 'TEXT | --id REF | --all' }, recordInput: false },
};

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
    return model.intercept(options, next, engine, id => guarded('Compaction', () => folder.switchOf(id)));
  });

  ctx.inject(['commands'], ({ commands }) => {
    for (const [name, declared] of Object.entries(COMMANDS)) {
      const handler = async ({ agent, rawInput, signal }) => {
        try {
          await ctx.get('sessions')?.flush(agent.session);
          const request = { session: agent.session.id, name, text: rawInput ?? '' };
          return { kind: 'success', text: await engine.ask('command', request, { signal }) };
        } catch (error) {
          if (!(error instanceof Unavailable)) return { kind: 'error', text: error.message };
          // Messages still reach the inbox, so nobody may think that the chat is off.
          const instead = name === 'off' ? [`Memory was NOT switched off. Run \`suzu disable ${agent.session.id}\`.`] : [];
          return { kind: 'error', text: [...instead, folder.problems.join('\n') || error.message].join('\n') };
        }
      };
      commands.register({ name: `suzu-memory-${name}`, ...declared, handler });
    }
  });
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

async function compactNow(ctx, session, signal) {
  const agent = ctx.get('agents').get(session);
  if (!agent) throw new Error('DSH compacts only a chat that it has open. Open it there, then try again.');
  const result = await compactionOf(ctx, agent).compactNow(agent, signal).catch(error => {
    throw new Error(`Nothing was compacted: ${error.cause?.message ?? error.message}`);
  });
  return result ? `Compacted ${result.shadowedSeqs.length} entries of the context.` : 'There is nothing to compact yet.';
}
