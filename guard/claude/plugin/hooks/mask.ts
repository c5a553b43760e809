// Hands each text that no command hook can replace to sec, and puts the answer in its place.

import type { Block, Call, Engine, On, Row } from "./api.ts";
import { failure, script, timeoutMs } from "./installed.ts";
import { giveUp, type Host, isClear, mayStandDown, restartStandby, runHooks } from "./standby.ts";

interface Answer {
  texts?: string[];
  input?: Call;
  refusal?: string;
  notice?: string;
  failure?: string;
}

/** Attachments in which the client speaks only of itself. Each one skipped saves a process. */
const fixedWording = new Set([
  "date",
  "model",
  "remote_session_change",
  "silent_turn_reminder",
  "total_tokens_reminder",
]);

/** After a hang, rows are withheld unasked for this long, so that each does not wait its turn. */
const pauseMs = 5000;
let hungAt = 0;

/** What sec last made of a prompt, which comes by twice more as a row. */
let maskedPrompt = "";

/** Tools whose input a function hook is given whole. Another's may have a member that is called tool. */
const screenedTools = new Set(["Bash", "Edit", "Glob", "Grep", "Read", "Write"]);

/** The output that the standby has found clean, by call. It comes by once more as a row. */
const cleanOutputs = new Map<string, string>();
const noOutput = "(Bash completed with no output)";

let interactive = false;
let lastRoot: string | undefined;

function host($: Engine): Host {
  return {
    hookEnv: () => $.process.hookEnv(),
    open: (request) => $.process.open(request),
    send: (input) => $.process.send(input),
    read: (child) => $.process.read(child),
    close: (child) => $.process.close(child),
    every: (ms, run) => $.clock.every(ms, run),
    log: (text) => $.ui.log(text),
    policy: () => $.settings.read({ source: "policy" }),
    setVariable: (value) => $.env.set("SEC_STANDBY", value),
  };
}

async function ask($: Engine, event: string, texts: string[], tool?: string): Promise<Answer> {
  return texts.every((text) => text === "") ? {} : await send($, { hook_event_name: event, tool_name: tool, texts });
}

/** Reports whether sec's command hook would have nothing to say of an event. */
async function screen($: Engine, name: string, event: object): Promise<boolean> {
  return mayStandDown() && (await isClear(host($), name, JSON.stringify({ ...event, hook_event_name: name })));
}

async function send($: Engine, event: object): Promise<Answer> {
  if (Date.now() - hungAt < pauseMs) return { failure };
  const [session_id, cwd, project] = await Promise.all([$.session.id(), $.session.cwd(), $.session.root()]);
  // The settings of another folder can bring other variables.
  if (project !== (lastRoot ?? project)) restartStandby(host($)).catch(() => {});
  lastRoot = project;
  const stdin = JSON.stringify({ ...event, session_id, cwd, project });
  if (await isClear(host($), "module", stdin)) return {};
  // The session's own directory may have been removed.
  const ran = await $.process.run([script, "module"], { cwd: "/", stdin, timeoutMs }).catch(() => undefined);
  if (!ran) hungAt = Date.now();
  if (ran?.exitCode !== 0) return { failure };
  const answer = JSON.parse(ran.stdout) as Answer;
  if (answer.notice) $.ui.log(answer.notice);
  return answer;
}

function mapTexts(blocks: Block[], replace: (text: string) => string): Block[] {
  return blocks.map((block) => {
    if (block.text) return { ...block, text: replace(block.text) };
    if (Array.isArray(block.content)) return { ...block, content: mapTexts(block.content, replace) };
    return typeof block.content === "string" && block.content ? { ...block, content: replace(block.content) } : block;
  });
}

function rewritten(row: Row, replace: (text: string) => string): Row {
  return { ...row, message: { ...row.message, content: mapTexts(row.message.content, replace) } };
}

/**
 * Has sec put a file's own values in place of the markers in an edit. An edit that comes
 * back unchanged goes on to the command hook, which refuses it if it would do harm.
 */
async function restore($: Engine, e: Call, next: (e: Call) => Promise<unknown>): Promise<unknown> {
  if (!/«|"replace_all":true/.test(JSON.stringify(e))) return next(e);
  // The client lists a denied call's input in its JSON output.
  // So values go only into one that will run, or that a person sees.
  const { tool, tool_use_id: _, ...input } = e;
  const { decision } = await $.tool.check({ tool, input });
  if (decision !== "allow" && decision !== "ask") return next(e);
  const recorded = decision === "ask" && !interactive;
  const answer = await send($, { hook_event_name: "tool.call", tool_name: e.tool, tool_input: e, recorded });
  // Left to itself the tool would say only that it cannot find the old text.
  return answer.refusal ? { deny: answer.refusal } : next((!recorded && answer.input) || e);
}

/** Reports whether a block is a result that needs no second look. It is, only if nothing has changed it since. */
function isCleanOutput({ tool_use_id = "", content }: Block): boolean {
  const clean = cleanOutputs.get(tool_use_id);
  cleanOutputs.delete(tool_use_id);
  return typeof content === "string" && (content === clean || content === noOutput);
}

export function register(on: On): void {
  on("session.start", (_$, e, next) => {
    interactive = e.isInteractive;
    return next(e);
  });
  on("tool.call", { tool: "Write" }, restore);
  on("tool.call", { tool: "Edit" }, restore);
  on("tool.call", { tool: "NotebookEdit" }, restore);

  on("classic.PreToolUse", async ($, e, next) => {
    const { tool: tool_name, tool_use_id: _, ...tool_input } = e;
    const [session_id, cwd] = await Promise.all([$.session.id(), $.session.cwd()]);
    const call = { tool_name, tool_input, session_id, cwd };
    const clear = screenedTools.has(tool_name) && (await screen($, "PreToolUse", call));
    return runHooks(host($), session_id, clear, e, next);
  }).catch(($, e, next) => giveUp(host($)).then(() => next(e)));

  on("classic.PostToolUse", async ($, e, next) => {
    const clear = await screen($, "PostToolUse", e);
    if (clear && e.tool_name === "Bash") cleanOutputs.set(e.tool_use_id, e.tool_response?.stdout ?? "");
    return runHooks(host($), e.session_id, clear, e, next);
  }).catch(($, e, next) => giveUp(host($)).then(() => next(e)));

  // Settings can add a variable, which may be a secret, and the standby would not have it.
  on("classic.ConfigChange", ($, e, next) => giveUp(host($)).then(() => next(e)));

  on("session.append", { door: /^(?!response$)/ }, async ($, e, next) => {
    if (fixedWording.has(e.message.name ?? "")) return next(e);
    if (e.door === "tool-result" && e.message.content.every(isCleanOutput)) return next(e);
    const texts: string[] = [];
    rewritten(e, (text) => {
      texts.push(text);
      return text;
    });
    if (texts.every((text) => text === maskedPrompt)) return next(e);
    const answer = await ask($, "session.append", texts, e.origin.tool);
    if (!answer.texts && !answer.failure) return next(e);
    return next(rewritten(e, () => answer.texts?.shift() ?? answer.failure ?? failure));
  }).catch((_$, e, next) => next(rewritten(e, () => failure)));

  // Only a rewrite here keeps a value out of the prompt history and the paste cache.
  on("prompt.submit", async ($, e, next) => {
    restartStandby(host($)).catch(() => {});
    if (e.command) return next(e);
    const answer = await ask($, "prompt.submit", [e.text]);
    if (answer.failure) return { drop: answer.failure };
    maskedPrompt = answer.texts?.[0] ?? e.text;
    return next({ ...e, text: maskedPrompt });
  }).catch((_$, e, next) => (next.called ? next(e) : { drop: failure }));

  on("command.run", async ($, e, next) => {
    const answer = await ask($, "command.run", [e.args]);
    return answer.failure ? { text: answer.failure } : next({ ...e, args: answer.texts?.[0] ?? e.args });
  }).catch((_$, e, next) => (next.called ? next(e) : { text: failure }));
}
