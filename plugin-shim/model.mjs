// Lending DSH's model to the engine, and handing it the summaries that DSH asks for.
import { Unavailable } from './engine.mjs';

export const userMessage = text => ({ role: 'user', content: [{ type: 'text', text }] });
export const textOf = message => message.content.flatMap(block => (block.type === 'text' ? block.text : [])).join('\n');
export const compactionOf = (ctx, agent) => ctx.get('agentPresets')?.serviceFor(agent, 'compaction') ?? ctx.get('compaction');

export async function compactNow(ctx, session, signal) {
  const agent = ctx.get('agents').get(session);
  if (!agent) throw new Error('DSH compacts only a chat that it has open. Open it there, then try again.');
  const result = await compactionOf(ctx, agent).compactNow(agent, signal).catch(error => {
    throw new Error(`Nothing was compacted: ${error.cause?.message ?? error.message}`);
  });
  return result ? `Compacted ${result.shadowedSeqs.length} entries of the context.` : 'There is nothing to compact yet.';
}

function entryOf(message) {
  const calls = message.content.flatMap(block => (block.type === 'tool-call' ? `${block.name}(${block.arguments})` : []));
  return { source: message.source?.kind ?? message.role, text: [textOf(message), ...calls].join('\n').trim() };
}

export class Model {
  #ctx;
  #jobs = new Map();
  #next = 0;
  #own = new WeakSet();
  #peek = AbortSignal.abort();
  template = '';

  constructor(ctx) {
    this.#ctx = ctx;
  }

  // With `instruction`, the job's own request is replayed; otherwise `system` and `user` are the whole request.
  async complete({ route, job: number, system, user, instruction, maxTokens }, signal) {
    const llm = this.#ctx.get('llm');
    const job = this.#jobs.get(number);
    if (number && !job) throw new Error('the compaction is over');
    const usual = job?.options ?? this.#ctx.get('agentDefaultModel')?.currentSelection();
    const target = { provider: route[0] || usual?.provider, model: route[1] || usual?.model };
    const info = await llm.resolveModelInfo(target.provider, target.model);
    const request = instruction
      ? { ...job.options, messages: [...job.options.messages.slice(0, -1), userMessage(instruction)] }
      : { ...target, system, messages: [userMessage(user)] };
    const untouched = instruction === this.template && maxTokens === job?.options.maxTokens;
    if (!untouched && info.reasoning?.efforts.some(effort => effort.id === 'off')) request.reasoningEffort = 'off';
    request.maxTokens = untouched ? maxTokens : Math.min(maxTokens, info.defaultMaxTokens ?? maxTokens);
    this.#own.add(signal);

    const answer = { text: '', finish: 'aborted' };
    for await (const chunk of llm.stream({ ...request, signal })) {
      if (chunk.type === 'text-delta') answer.text += chunk.text;
      if (chunk.type === 'usage') answer.usage = chunk.usage;
      if (chunk.type === 'finish') Object.assign(answer, { finish: chunk.reason.kind, failure: chunk.reason.failure });
    }
    if (instruction) job.failure = answer.failure;
    for (const [name, count] of Object.entries((job && answer.usage) ?? {})) job.usage[name] = (job.usage[name] ?? 0) + count;
    return answer;
  }

  // DSH shows its template only in a request. This one is aborted from the start, and `intercept` ends it.
  async learnTemplate(agent) {
    try {
      if (!this.template) await compactionOf(this.#ctx, agent).summarize({ messages: [] }, agent, this.#peek);
    } catch {
      // It always fails, having no summary.
    }
  }

  // The `llm/stream` hook, for compactions.
  async *intercept(options, next, engine, isOn) {
    if (this.#own.has(options.signal)) return yield* next();
    this.template = textOf(options.messages.at(-1));
    if (options.signal === this.#peek) return;
    if (!isOn(options.sessionId)) return yield* next();
    const number = ++this.#next;
    const job = { options, usage: {} };
    this.#jobs.set(number, job);
    let text;
    try {
      const material = await this.#material(options).catch(error => Promise.reject(new Unavailable(error.message)));
      text = await engine.ask('summarize', { ...material, job: number }, { signal: options.signal });
    } catch (error) {
      if (error instanceof Unavailable) return yield* next();
      const kind = options.signal?.aborted ? 'aborted' : 'error';
      // DSH recovers from some failures of its own request, and knows them by their code.
      const failure = { code: 'SUZU_COMPACTION', ...job.failure, message: error.message };
      return yield { type: 'finish', reason: { kind, failure } };
    } finally {
      this.#jobs.delete(number);
    }
    if (!text) return yield* next();
    yield { type: 'text-delta', index: 0, text };
    if (job.usage.outputTokens) yield { type: 'usage', usage: job.usage };
    yield { type: 'finish', reason: { kind: 'stop' } };
  }

  async #material({ sessionId, provider, model, messages, tools, maxTokens }) {
    const info = await this.#ctx.get('llm').resolveModelInfo(provider, model);
    const meter = this.#ctx.get('tokenMeter');
    const replayed = [userMessage(JSON.stringify(tools ?? [])), ...messages.slice(0, -1)];
    return {
      session: sessionId,
      entries: messages.slice(0, -1).map(entryOf).filter(entry => entry.text),
      instruction: textOf(messages.at(-1)),
      maxTokens,
      tokens: replayed.reduce((sum, message) => sum + meter.estimateMessage(message), 0),
      window: info.context?.contextWindow ?? 0,
    };
  }
}
