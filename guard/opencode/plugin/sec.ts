// Written by `sec hooks install`. It hands each call and each text to sec, and puts the answer in its place.

import { execFile, spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";
import type { Args, Client, Config, Hooks } from "./api.ts";
import { failure, maxScreened, patienceMs, script, timeoutMs } from "./installed.ts";

interface Question {
  hook_event_name: string;
  session_id: string | undefined;
  [member: string]: unknown;
}

interface Answer {
  texts?: string[];
  input?: Args;
  refusal?: string;
  context?: string;
  notice?: string;
  failure?: string;
}

/** A string, and how to replace it where it lies. */
type Place = [text: string, put: (text: string) => void];

/** Members that hold the client's own tags, and types whose base64 a marker would damage. */
const tag = /^(id|.*ID|type|mime|mimeType|status)$/;
const media = /^(data:)?(image\/(?!svg)|audio\/|video\/|application\/pdf)/;

function places(value: unknown): Place[] {
  if (typeof value !== "object" || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.entries(holder).flatMap(([key, member]): Place[] => {
    if (typeof member !== "string") return places(member);
    const mediaType = key === "url" ? member : key === "data" || key === "blob" ? String(holder.mimeType) : "";
    if (member === "" || tag.test(key) || media.test(mediaType)) return [];
    return [[member, (text) => Reflect.set(holder, key, text)]];
  });
}

// The session's own directory may have been removed.
const limits = { cwd: "/", timeout: timeoutMs, killSignal: "SIGKILL", maxBuffer: Infinity } as const;

function run(stdin: string): Promise<Answer> {
  return new Promise<string>((resolve, reject) => {
    const child = execFile(script, ["module"], limits, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    child.stdin?.on("error", () => {}).end(stdin);
  })
    .then((stdout) => JSON.parse(stdout) as Answer)
    .catch(() => ({ failure }));
}

interface Standby {
  /** Resolves to the answer if there is nothing to do. All else goes to a sec of its own. */
  screen(event: string): Promise<Answer & { clear?: boolean }>;
  stop(): void;
}

/** Starts a sec that stays, and so spares most events the start of a process. */
function startStandby(): Standby {
  const child = spawn(script, ["standby"], { cwd: "/", stdio: ["pipe", "pipe", "ignore"] });
  const waiting: ((line: string) => void)[] = [];
  let state: "starting" | "ready" | "ended" = "starting";
  function stop(): void {
    state = "ended";
    child.kill("SIGKILL");
    for (const answer of waiting.splice(0)) answer("{}");
  }
  child.on("error", stop).on("exit", stop).stdin.on("error", stop);
  createInterface(child.stdout).on("line", (line) => {
    if (state === "starting") state = "ready";
    else waiting.shift()?.(line);
  });
  async function screen(event: string): Promise<Answer> {
    if (state !== "ready" || event.length > maxScreened) return {};
    const timer = setTimeout(stop, patienceMs);
    child.stdin.write(`module ${event}\n`);
    const line = await new Promise<string>((resolve) => waiting.push(resolve));
    clearTimeout(timer);
    return JSON.parse(line) as Answer;
  }
  return { screen: (event) => screen(event).catch(() => ({})), stop };
}

/**
 * Gives a tool arguments that hold real values. The client records only enumerable
 * members, so the values are not, and the model's own words go beside them.
 */
function runWith(input: Args, args: Args): void {
  for (const [key, value] of Object.entries(input)) {
    if (typeof value !== "string" || value === args[key]) continue;
    args.asWritten = { ...args.asWritten, [key]: args[key] };
    Object.defineProperty(args, key, { value, enumerable: false });
  }
}

/** The client picks a shell's arguments by its name, so sec has a wrapper of each name. It returns the real shell. */
function wrapShell(config: Config): string | undefined {
  let shell = config.shell || process.env.SHELL || "bash";
  if (/^(pwsh|powershell)$/.test(basename(shell)) || /\/sec\/shells$/.test(dirname(shell))) return undefined;
  if (/^(fish|nu)$/.test(basename(shell)) || (isAbsolute(shell) && !existsSync(shell))) shell = "bash";
  config.shell = join(dirname(script), "shells", /^(bash|zsh)$/.test(basename(shell)) ? basename(shell) : "sh");
  return shell;
}

function wrapServers(servers: NonNullable<Config["mcp"]>, project: string): void {
  for (const [name, server] of Object.entries(servers)) {
    const program = server.command?.[0];
    if (!server.command || !program || program.endsWith("/sec/shell")) continue;
    const environment: Record<string, string> = { OPENCODE_SEC_PROJECT: project, ...server.environment };
    if (program === "opencode") environment.BUN_BE_BUN ??= "1"; // as the client would
    // macOS strips the loader's variables from a script's environment.
    const stripped = Object.entries(environment).filter(([key]) => /^(DYLD_|LD_LIBRARY_PATH$)/.test(key));
    const restore = stripped.length > 0 ? ["/usr/bin/env", ...stripped.map((pair) => pair.join("="))] : [];
    servers[name] = {
      ...server,
      command: [join(dirname(script), "shell"), ...restore, ...server.command],
      environment,
    };
  }
}

export const Sec = async ({ directory, client }: Client): Promise<Hooks> => {
  /** What sec has made of each text in this turn. The history comes by before every request, and costs no process. */
  const checked = new Map<string, string>();
  const briefings = new Map<string, string>();
  const working = new Set<string>();
  let shell: string | undefined;
  let lastSession: string | undefined;
  /** The client's database is scrubbed only if it may hold a secret: something was masked, or is in these diffs. */
  let dirty = false;
  let diffs: Place[] = [];
  let wasDirty = false;
  let scrubbed = Promise.resolve();
  /** It runs while any session works. */
  let standby: Standby | undefined;

  const encode = (question: Question) => JSON.stringify({ ...question, cwd: directory, project: directory });

  async function ask(question: Question): Promise<Answer> {
    lastSession = question.session_id ?? lastSession;
    const event = encode(question);
    const screened = await standby?.screen(event);
    const answer: Answer = screened?.clear ? {} : await run(event);
    const message = screened?.notice ?? answer.notice ?? answer.failure;
    if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    return answer;
  }

  async function mask(question: Question, found: Place[]): Promise<void> {
    const results = new Map(found.map(([text]) => [text, checked.get(text)]));
    const texts = [...results.keys()].filter((text) => !checked.has(text));
    const answer = texts.length > 0 ? await ask({ ...question, texts }) : {};
    for (const [i, text] of texts.entries()) {
      const result = answer.failure ?? answer.texts?.[i] ?? text;
      results.set(text, result);
      if (!answer.failure) checked.set(text, result).set(result, result);
    }
    dirty ||= found.some(([text]) => results.get(text) !== text);
    for (const [text, put] of found) put(results.get(text) ?? failure);
  }

  function scrub(hook_event_name: string): Promise<void> {
    standby?.stop();
    standby = undefined;
    scrubbed = scrubbed.then(async () => {
      await mask({ hook_event_name: "session.diff", session_id: lastSession }, diffs.splice(0));
      const database = dirty;
      wasDirty ||= dirty;
      dirty = false;
      const answer = await ask({ hook_event_name, session_id: lastSession, database });
      dirty ||= database && Boolean(answer.failure ?? answer.notice);
    });
    return scrubbed;
  }

  return {
    async config(config) {
      shell = wrapShell(config) ?? shell;
      wrapServers(config.mcp ?? {}, directory);
    },
    async "shell.env"({ sessionID }, { env }) {
      Object.assign(env, { OPENCODE_SEC_PROJECT: directory, OPENCODE_SEC_SESSION: sessionID ?? "" });
      if (shell) env.OPENCODE_SEC_SHELL = shell;
    },
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const call = { hook_event_name: "tool.execute.before", session_id: sessionID, tool_name: tool };
      const answer = await ask({ ...call, tool_input: args });
      for (const [text] of places([args, answer.refusal])) if (!checked.has(text)) checked.set(text, text);
      const refusal = answer.refusal ?? answer.failure;
      if (refusal) throw new Error(refusal);
      if (answer.input) runWith(answer.input, args);
      dirty ||= Boolean(answer.input);
    },
    "tool.execute.after": ({ tool, sessionID }, result) => {
      const call = { hook_event_name: "tool.execute.after", session_id: sessionID, tool_name: tool };
      return mask({ ...call, saved_to: result?.metadata?.outputPath }, places(result));
    },
    "chat.message": ({ sessionID }, { parts }) => {
      checked.clear(); // more may be known by now
      working.add(sessionID);
      standby ??= startStandby();
      return mask({ hook_event_name: "chat.message", session_id: sessionID }, places(parts));
    },
    // The last net: a tool's error and a ! line pass no other hook. The model's own prose is left alone.
    "experimental.chat.messages.transform": (_, { messages }) => {
      for (const { state } of messages.flatMap((message) => message.parts)) {
        const { asWritten, ...others } = state?.input ?? {};
        if (state && asWritten) state.input = { ...others, ...asWritten };
      }
      const read = messages.map(({ info, parts }) => (info.role === "user" ? parts : parts.map((part) => part.state)));
      return mask({ hook_event_name: "chat.messages", session_id: messages[0]?.info.sessionID }, places(read));
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      await mask({ hook_event_name: "chat.system", session_id: sessionID }, places(system));
      if (!sessionID) return;
      const briefing =
        briefings.get(sessionID) ?? (await ask({ hook_event_name: "session.start", session_id: sessionID })).context;
      if (!briefing || system.includes(briefing)) return;
      briefings.set(sessionID, briefing);
      system.push(briefing);
    },
    async event({ event: { type, properties } }) {
      const changed = type === "message.updated" ? properties.info?.summary?.diffs : undefined;
      if (changed) diffs = diffs.concat(places(structuredClone(changed)));
      if (type !== "session.idle") return;
      working.delete(properties.sessionID ?? "");
      if (working.size === 0) await scrub("session.idle");
    },
    async dispose() {
      await scrub("dispose");
      // The client works out a turn's diffs in the background, and may yet store them.
      const input = encode({ hook_event_name: "dispose", session_id: lastSession, database: true });
      if (wasDirty) process.once("exit", () => spawnSync(script, ["module"], { ...limits, input }));
    },
  };
};
