// Runs a Node skill. `ctx` has the same names as in Python, and its calls block as they do there.

import { readSync, writeSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const CHANNEL = Number(process.argv[2]);
const NEWLINE = 10;
const READ_BYTES = 1 << 16;

/** Its message is shown to the user as it is. */
class UserError extends Error {
  name = "UserError";
}

class Reply {
  constructor(parts, { data = {}, ok = true, ask_agent = false } = {}) {
    this.parts = parts.map((part) => (typeof part === "string" ? { type: "text", text: part } : part));
    Object.assign(this, { data, ok, ask_agent });
  }
}

function send(message) {
  const json = JSON.stringify(message, (_, value) => (typeof value === "bigint" ? String(value) : value));
  const line = Buffer.from(json + "\n");
  for (let sent = 0; sent < line.length; ) sent += writeSync(CHANNEL, line, sent);
}

// The other side sends one line and then waits, so a read never runs into the next line.
function receive() {
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== NEWLINE) {
    const chunk = Buffer.allocUnsafe(READ_BYTES);
    const size = readSync(CHANNEL, chunk);
    if (size === 0) process.exit(1);
    chunks.push(chunk.subarray(0, size));
  }
  return JSON.parse(Buffer.concat(chunks));
}

let lastId = 0;

function ask(call, args = {}) {
  send({ id: ++lastId, call, args });
  const response = receive();
  if ("error" in response) throw new UserError(response.error);
  return response.value;
}

const tell = (call, args) => send({ call, args });

const tables = {
  get main() {
    return ask("tables.main");
  },
  get length() {
    return ask("tables.list").length;
  },
  [Symbol.iterator]: () => ask("tables.list").values(),
  of_file: (name) => ask("tables.of_file", { name }),
  notes: (file) => ask("tables.notes", { file }),
  changes: (table) => ask("tables.changes", { table: table.name }),
  totals: (table) => ask("tables.totals", { table: table.name }),
  describe: (sql) => ask("tables.describe", { sql }),
  query: (sql, params = [], { max_rows = null } = {}) => ask("tables.query", { sql, params, max_rows }),
  *stream(sql, params = []) {
    const stream = ask("tables.stream", { sql, params });
    for (let rows; (rows = ask("tables.fetch", { stream })).length > 0; ) yield* rows;
  },
};

const artifacts = {
  path: (name) => ask("artifacts.path", { name }),
  write_text: (name, text) => ask("artifacts.write_text", { name, text }),
  write_json: (name, value = null) => ask("artifacts.write_json", { name, value }),
  write_bytes: (name, bytes) =>
    ask("artifacts.write_bytes", { name, content: Buffer.from(bytes).toString("base64") }),
  write_chart: (name, spec, fields) => ask("artifacts.write_chart", { ...fields, name, spec }),
  write_workbook: (name, sheets, source = "") => ask("artifacts.write_workbook", { name, sheets, source }),
};

const shared = {
  read_text: (name) => ask("shared.read", { name }),
  write_text: (name, text) => ask("shared.write", { name, text }),
  read_json: (name, fallback = null) => JSON.parse(shared.read_text(name) ?? JSON.stringify(fallback)),
  write_json: (name, value) => shared.write_text(name, JSON.stringify(value)),
  update(name, change, fallback = null) {
    for (;;) {
      const before = shared.read_text(name);
      const value = change(JSON.parse(before ?? JSON.stringify(fallback)));
      if (ask("shared.swap", { name, before, text: JSON.stringify(value) })) return value;
    }
  },
};

function makeContext({ request, run_id, agent_id, args, config, operator, resources }) {
  const { rest, files, preferences, attachment_limit, has_model } = request;
  return {
    ...{ run_id, agent_id, args, config, operator, resources },
    ...{ arguments: request.arguments, rest, files, preferences, attachment_limit, has_model },
    today: request.today || new Date().toLocaleDateString("sv"),
    ...{ tables, artifacts, shared, UserError },
    get meaning() {
      return ask("meaning");
    },
    progress: (text) => tell("progress", { text: String(text) }),
    events: { emit: (name, fields = {}) => tell("events.emit", { name, fields }) },
    memory: { append: (kind, fields = {}) => tell("memory.append", { kind, fields }) },
    reply: (parts, options) => new Reply(parts, options),
  };
}

async function loadEntry(entry) {
  const module = await import(pathToFileURL(join(entry.folder, entry.file)));
  // The last two are how a CommonJS module's exports and a default export appear.
  const run = module[entry.function] ?? module.default?.[entry.function] ?? module.default;
  if (typeof run !== "function") throw new TypeError(`${entry.file} exports no function named ${entry.function}`);
  return run;
}

function finish(last) {
  send(last);
  process.exit(0);
}

function fail(error) {
  if (error?.name === "UserError") finish({ failure: { kind: "user", message: error.message } });
  finish({ failure: { kind: "error", message: String(error), traceback: error?.stack ?? "" } });
}

process.on("uncaughtException", fail);
process.on("unhandledRejection", fail);
process.on("beforeExit", () => fail(new Error("run() returned a promise that never settled")));

const job = receive();
const run = await loadEntry(job.entry);
const value = job.ctx && (await run(makeContext(job.ctx)));
finish({ result: value instanceof Reply ? { reply: value } : { value } });
