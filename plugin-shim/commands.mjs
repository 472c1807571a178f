// The slash commands. The engine carries them out.
import { Unavailable } from './engine.mjs';

// Declared here so that they exist, and can say why, while the engine is down.
const COMMANDS = {
  status: { description: "Show this chat's memory, and whether it works. 查看记忆状态" },
  on: { description: 'Switch memory on for this chat. 开启本会话的记忆' },
  off: { description: 'Switch memory off for this chat. 关闭本会话的记忆' },
  maintain: { description: 'Turn what is pending into memories now. 立即整理记忆', input: { hint: '[yes | cancel]' } },
  // What the user wants forgotten must not be written to DSH's log once more.
  forget: { description: 'Erase from memory, after a preview. 预览并遗忘', input: { hint: 'TEXT | --id REF | --all' }, recordInput: false },
};

export function registerCommands(commands, { ctx, folder, engine }) {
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
}
