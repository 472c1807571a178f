// The little that the shim does in the data folder itself, because it must work while the engine is down.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

const FORMAT = 1;
const HEARTBEAT_MS = 5000;

// Half an emoji is not valid UTF-8.
export const stringify = value =>
  JSON.stringify(value, (_key, each) => (typeof each === 'string' ? each.toWellFormed() : each));

export const readJson = file => JSON.parse(fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));

const keyOf = id => createHash('sha256').update(id).digest('hex').slice(0, 32);

function write(file, document) {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(`${file}.tmp`, stringify({ version: FORMAT, ...document }), { mode: 0o600 });
  fs.renameSync(`${file}.tmp`, file);
}

export class Folder {
  #documents = new Map();
  #problems = new Map();
  #status;
  #statusFile;
  #heartbeat;
  #dropped = 0;

  constructor(root, profile) {
    this.root = root;
    this.#status = { profile, engine: 0, problems: [] };
    this.#statusFile = path.join(root, 'state', 'hosts', `${randomUUID()}.json`);
    this.#heartbeat = setInterval(() => this.#publish(), HEARTBEAT_MS).unref();
    this.#publish();
  }

  // Empty for a session that is off; otherwise a stamp that changes with its settings.
  switchOf(id) {
    const record = this.#record(id);
    if (record.value?.enabled !== true) return '';
    const config = this.#read(path.join(this.root, 'config.json'));
    return config.value?.enabled === false ? '' : record.stamp;
  }

  // Empty unless the session is on and has a persona of its own.
  personaOf(id) {
    const { personaMode, persona } = this.#record(id).value ?? {};
    return (personaMode === 'custom' && this.switchOf(id) && persona?.trim()) || '';
  }

  drop(session, event) {
    const name = `${keyOf(session)}-${Date.now()}-${String(++this.#dropped).padStart(9, '0')}-${process.pid}.json`;
    write(path.join(this.root, 'inbox', name), { session, event });
  }

  get problems() {
    return this.#status.problems;
  }

  // What is wrong with one part, for `suzu status`; nothing once it works again.
  report(part, ...problems) {
    if (String(problems) === String(this.#problems.get(part) ?? [])) return;
    if (problems.length) this.#problems.set(part, problems);
    else this.#problems.delete(part);
    this.#publish({ problems: [...this.#problems.values()].flat() });
  }

  engineIs(pid) {
    this.#publish({ engine: pid });
  }

  close() {
    clearInterval(this.#heartbeat);
    this.#heartbeat = undefined;
    try {
      fs.unlinkSync(this.#statusFile);
    } catch {
      // Windows refuses while someone reads it. Without its heartbeat it soon counts for nothing.
    }
  }

  #publish(change) {
    this.#status = { ...this.#status, ...change };
    try {
      if (this.#heartbeat) write(this.#statusFile, this.#status);
    } catch {
      // There is nowhere left to say it. `suzu doctor` checks the folder, and the status command shows the problems.
    }
  }

  #record(id) {
    return this.#read(path.join(this.root, 'sessions', `${keyOf(id)}.json`));
  }

  // While a file cannot be read, as on Windows when it is being replaced, its last reading holds; with none, it is off.
  #read(file) {
    try {
      const stat = fs.statSync(file, { bigint: true, throwIfNoEntry: false });
      const stamp = stat ? `${stat.ino}:${stat.mtimeNs}:${stat.size}` : '';
      if (this.#documents.get(file)?.stamp !== stamp) this.#documents.set(file, { stamp, value: stat && readJson(file) });
      this.report(file);
    } catch (error) {
      this.report(file, `${file} cannot be read (${error.code ?? 'damaged'}). Run \`suzu verify\`.`);
    }
    return this.#documents.get(file) ?? { value: { enabled: false } };
  }
}
