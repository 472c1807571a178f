// One open chat: its tools, persona, injected memory and early compaction. The engine decides; this applies.
import { randomUUID } from 'node:crypto';

import { compactionOf, textOf, userMessage } from './model.mjs';

const SOURCE = 'suzu-memory';
const PERSONA = 'deployment:persona-prefix';
const TOOL_MS = 60_000;
const NODE_KINDS = { 'system/message': 'system', 'assistant/message': 'reply', 'tool/result': 'result' };

export class Chat {
  #shim;
  #agent;
  #stamp = '';
  // A new fork goes by its parent's settings until the engine has given it its own.
  #parent;
  #plan;
  #refreshing = Promise.resolve();
  #unregister = [];
  #retooled = false;
  #seen;
  #replacements;
  #turn = '';
  #failedAt = 0;

  constructor(shim, agent, isNew) {
    this.#shim = shim;
    this.#agent = agent;
    this.id = agent.session.id;
    // A fork of a chat that is on at that moment is on too: it is how DSH regenerates a reply.
    const { parentSession, isSeeded } = agent.session.header;
    if (isNew && isSeeded && parentSession && shim.folder.switchOf(parentSession)) this.#parent = parentSession;
  }

  get on() {
    return Boolean(this.#plan);
  }

  // Follow the switch and settings. While the engine is down the last plan stays, and with it the prompt cache.
  refresh() {
    this.#refreshing = this.#refreshing.catch(() => {}).then(() => this.#follow());
    return this.#refreshing;
  }

  async #follow() {
    const { ctx, folder, engine, hookMs } = this.#shim;
    const stamp = folder.switchOf(this.id);
    if (stamp) this.#parent = undefined;
    const parent = this.#parent;
    if (stamp === this.#stamp && !parent) return;
    if (parent) await ctx.get('sessions').flush(this.#agent.session);
    const plan = stamp || parent ? await engine.ask('plan', { session: this.id, parent }, { ms: hookMs }) : null;
    if (JSON.stringify(plan?.tools) !== JSON.stringify(this.#plan?.tools)) this.#offer(plan?.tools ?? []);
    [this.#stamp, this.#plan] = [stamp, plan];
    if (!plan) this.#parent = undefined;
  }

  // Whether the tools have changed since this was last asked.
  retooled() {
    const changed = this.#retooled;
    this.#retooled = false;
    return changed;
  }

  close() {
    this.#offer([]);
  }

  #offer(tools) {
    this.#retooled = true;
    for (const unregister of this.#unregister.splice(0)) unregister();
    for (const tool of tools) {
      const execute = (given, { agent, signal }) => {
        const turn = `${this.#turn}:${agent.session.surface?.replaceGeneration}`;
        return this.#shim.engine.ask('tool', { session: agent.session.id, name: tool.name, given, turn }, { ms: TOOL_MS, signal });
      };
      const output = { schema: { type: 'string' }, render: (_given, text) => [{ type: 'text', text }] };
      this.#unregister.push(this.#agent.ctx.tools.register({ ...tool, output, execute }));
    }
  }

  // The persona needs no engine, so a companion stays itself while that starts or is down.
  withPersona(prompt) {
    const text = this.#shim.folder.personaOf(this.#parent ?? this.id);
    if (this.on) this.#show(prompt);
    if (!text) return prompt;
    const own = { name: PERSONA, text, interpolate: false };
    const found = prompt.sections.findIndex(section => section.name === PERSONA);
    return { ...prompt, sections: found < 0 ? prompt.sections.toSpliced(1, 0, own) : prompt.sections.with(found, own) };
  }

  // DSH's own prompts, for the workbench to start from.
  #show({ sections, variables }) {
    const { engine, model } = this.#shim;
    const system = sections.flatMap(section => section.text || []).join('\n\n');
    if (system === this.#seen) return;
    this.#seen = system;
    const filled = text => text.replace(/\{\{(\w+)\}\}/g, (whole, name) => variables[name] ?? whole).trim();
    const persona = filled(sections.find(section => section.name === PERSONA)?.text ?? '');
    const seen = { session: this.id, persona, system: filled(system) };
    model.learnTemplate(this.#agent).then(() => engine.tell('seen', { ...seen, compaction: model.template }));
  }

  async compactEarly(signal) {
    const { ctx, engine, hookMs } = this.#shim;
    const { session } = this.#agent;
    const route = this.#plan.compactAt && session.requestHeader()?.config;
    if (!route) return;
    const window = (await ctx.get('llm').resolveModelInfo(route.provider, route.model)).context?.contextWindow;
    const { totalTokens: total, nodes } = ctx.get('tokenMeter').measure(session);
    // After a failure, wait for the chat to grow instead of paying for another on every step.
    if (!window || total < Math.max(window * this.#plan.compactAt, 1.2 * this.#failedAt)) return;
    const listed = nodes.map(({ seq, tokens }) => {
      const { type, data } = session.eventAt(seq);
      return [seq, tokens, NODE_KINDS[type] ?? (data.source?.kind === 'user' ? 'human' : 'other')];
    });
    const span = await engine.ask('region', { session: this.id, nodes: listed, total, window }, { ms: hookMs });
    if (!span) return;
    this.#failedAt = total;
    await compactionOf(ctx, this.#agent).compactRegion(...span, this.#agent, signal);
    this.#failedAt = 0;
  }

  // The step's messages, with what the engine adds: on new human text, or after a compaction within a turn.
  async withMemory(messages, step) {
    const { session } = this.#agent;
    const human = messages.filter(message => message.source?.kind === 'user');
    const compacted = step > 1 && session.surface.replaceGeneration !== this.#replacements;
    this.#replacements = session.surface.replaceGeneration;
    if (!human.length && !compacted) return messages;
    this.#turn = human.at(-1)?.id ?? this.#turn;
    const sources = session.surface.nodes.flatMap(seq => session.eventAt(seq).data.source ?? []);
    const request = {
      session: this.id,
      text: human.map(textOf).join('\n'),
      receipts: sources.filter(source => source.kind === SOURCE).map(source => source.receipt),
      first: !sources.some(source => source.kind === 'user' || source.kind === 'compact-checkpoint'),
    };
    const added = await this.#shim.engine.ask('inject', request, { ms: this.#shim.hookMs });
    if (!added) return messages;
    return [...messages, { ...userMessage(added.text), id: randomUUID(), source: { kind: SOURCE, receipt: added.receipt } }];
  }
}
