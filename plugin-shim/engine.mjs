// The engine as a child process: JSON lines both ways, a deadline on requests, and restarts with back-off.
import { spawn } from 'node:child_process';
import readline from 'node:readline';

import { stringify } from './folder.mjs';

const PROTOCOL = 1;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;
const PING_MS = 10_000;
const HUNG_MS = 60_000;

// The engine gave no answer, as opposed to answering with a refusal.
export class Unavailable extends Error {}

export class Engine {
  #options;
  #child;
  #ready;
  #asked = new Map();
  #answering = new Map();
  #next = 0;
  #retry = FIRST_RETRY_MS;
  #timer;
  #hung;
  #closed = false;

  // options: {launch() -> {command, args, cwd, env}, hello, folder, operations}
  constructor(options) {
    this.#options = options;
    this.#start();
  }

  // Without `ms` it waits for as long as the engine answers pings.
  async ask(op, args, { ms, signal } = {}) {
    if (!this.#child || this.#hung) throw new Unavailable("Suzu's engine is not answering. Run `suzu doctor`.");
    signal?.throwIfAborted();
    const silence = new AbortController();
    const ping = () => this.#request('ping', {}, { ms: PING_MS }).catch(error => silence.abort(error));
    const pinging = ms ? undefined : setInterval(ping, PING_MS);
    try {
      const either = AbortSignal.any([silence.signal, signal].filter(Boolean));
      return await this.#request(op, args, { ms, signal: either, after: this.#ready });
    } finally {
      clearInterval(pinging);
    }
  }

  tell(op, args) {
    this.#ready?.then(() => this.#send({ op, args }), () => {});
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#child?.stdin.end();
  }

  #request(op, args, { ms, signal, after } = {}) {
    const id = ++this.#next;
    const { promise, resolve, reject } = Promise.withResolvers();
    const withdraw = error => {
      this.#send({ cancel: id });
      reject(error);
    };
    const cancelled = () => withdraw(signal.reason instanceof Unavailable ? signal.reason : new Error('Cancelled.'));
    const late = () => {
      withdraw(new Unavailable(`Suzu's engine did not answer within ${ms} ms.`));
      this.#suspect();
    };
    const timer = ms && setTimeout(late, ms);
    signal?.addEventListener('abort', cancelled);
    this.#asked.set(id, { resolve, reject });
    Promise.resolve(after).then(() => this.#asked.has(id) && this.#send({ id, op, args }), () => {});
    return promise.finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancelled);
      this.#asked.delete(id);
    });
  }

  // After one late answer no hook waits again until the engine shows life, and a hung one is replaced.
  #suspect() {
    const child = this.#child;
    if (!child || this.#hung) return;
    this.#hung = setTimeout(() => child.kill('SIGKILL'), HUNG_MS).unref();
    this.#options.folder.report('hung', 'The engine is not answering, so memory is not capturing. It will be restarted.');
    this.#request('ping', {}).catch(() => {});
  }

  #alive() {
    clearTimeout(this.#hung);
    this.#hung = undefined;
    this.#options.folder.report('hung');
  }

  #send(message) {
    if (this.#child?.stdin.writable) this.#child.stdin.write(`${stringify(message)}\n`);
  }

  #start() {
    const { launch, hello, folder } = this.#options;
    const began = Date.now();
    let child;
    let cause = '';
    let lastWords = '';
    try {
      const { command, args, ...options } = launch();
      child = this.#child = spawn(command, args, { ...options, windowsHide: true });
      child.on('error', error => (cause = error.message));
      child.stdin.on('error', () => {});
    } catch (error) {
      return this.#stopped(error.message, began);
    }
    child.on('close', (code, signal) => this.#stopped(cause || (code && lastWords) || `exit ${signal ?? code}`, began));
    readline.createInterface({ input: child.stderr }).on('line', line => (lastWords = line.slice(0, 300) || lastWords));
    readline.createInterface({ input: child.stdout }).on('line', line => this.#receive(line).catch(() => {}));
    this.#ready = this.#request('hello', { version: PROTOCOL, ...hello });
    this.#ready.then(
      ({ pid }) => {
        folder.report('engine');
        folder.engineIs(pid);
      },
      error => {
        cause = error.message;
        child.stdin.end();
      },
    );
  }

  #stopped(cause, began) {
    const { folder } = this.#options;
    this.#child = this.#ready = undefined;
    this.#alive();
    for (const { reject } of this.#asked.values()) reject(new Unavailable("Suzu's engine stopped. Run `suzu doctor`."));
    for (const call of this.#answering.values()) call.abort();
    if (this.#closed) return;
    folder.engineIs(0);
    folder.report('work');
    folder.report('engine', `The engine is down (${cause}), so memory is not capturing; messages wait in the inbox. Run \`suzu doctor\`.`);
    if (Date.now() - began > LAST_RETRY_MS) this.#retry = FIRST_RETRY_MS;
    this.#timer = setTimeout(() => this.#start(), this.#retry).unref();
    this.#retry = Math.min(2 * this.#retry, LAST_RETRY_MS);
  }

  async #receive(line) {
    const { id, op, args, re, value, error, cancel } = JSON.parse(line);
    this.#alive();
    if (cancel) return this.#answering.get(cancel)?.abort();
    if (re) return error ? this.#asked.get(re)?.reject(new Error(error)) : this.#asked.get(re)?.resolve(value);
    const child = this.#child;
    const call = new AbortController();
    this.#answering.set(id, call);
    let reply;
    try {
      reply = { value: await this.#options.operations[op](args, call.signal) };
    } catch (failure) {
      reply = { error: failure?.message || 'DSH gave no reason.' };
    }
    if (this.#answering.get(id) === call) this.#answering.delete(id);
    if (id && child === this.#child) this.#send({ re: id, ...reply });
  }
}
