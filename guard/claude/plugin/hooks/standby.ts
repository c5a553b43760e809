// Keeps one sec running, which can say at once that an event is clear. Whatever
// it does not say that of, for any reason, goes the usual way to a sec of its own.

import type { Engine, Next, Timer } from "./api.ts";
import { maxScreened, patienceMs, script } from "./installed.ts";

/** The client's calls. Its earlier versions refuse a plugin that hands its `$` to another file. */
export interface Host extends Omit<Engine["process"], "run"> {
  every: Engine["clock"]["every"];
  log: Engine["ui"]["log"];
  policy(): ReturnType<Engine["settings"]["read"]>;
  setVariable(value: string | undefined): ReturnType<Engine["env"]["set"]>;
}

interface Said {
  pids?: string;
  clear?: boolean;
  notice?: string;
}

interface Standby {
  token: unknown;
  watchdog: Timer;
  /** It has these once it is ready. */
  pids?: string | undefined;
  busySince?: number | undefined;
}

let standby: Standby | undefined;
let questions: Promise<unknown> = Promise.resolve();

/** The calls that the command hooks must see, and are seeing now. */
let unclearCalls = 0;
/** Whether another plugin has changed an event on its way from here to the command hooks, which then ran again. */
let rewrittenBeneath = false;
/** SEC_STANDBY, as it will be once the changes have been made. */
let told: string | undefined;
let changes: Promise<unknown> = Promise.resolve();

async function readLine(host: Host, token: unknown): Promise<Said> {
  let line = "";
  while (!line.endsWith("\n")) {
    const piece = await host.read({ token });
    if (piece.stream !== "stdout") throw new Error("the standby has ended");
    line += piece.text;
  }
  return JSON.parse(line) as Said;
}

async function stop(host: Host, stopped = standby): Promise<void> {
  if (standby === stopped) standby = undefined;
  stopped?.watchdog.cancel();
  if (stopped) await host.close({ token: stopped.token }).catch(() => {});
}

/** Starts a new one, which has the variables that a command hook would have now. */
export async function restartStandby(host: Host): Promise<void> {
  await stop(host);
  // An administrator's hooks run before any plugin, and sec's may be among them.
  if ((await host.policy()).hooks) return;
  const { token } = await host.open({ argv: [script, "standby"], cwd: "/", env: await host.hookEnv() });
  // A timer for each question would cost as much as the answer.
  const watchdog = host.every(patienceMs, () => {
    if (Date.now() - (started.busySince ?? Date.now()) > patienceMs) void stop(host, started);
  });
  const started: Standby = { token, watchdog };
  void stop(host);
  standby = started;
  started.pids = (await readLine(host, token)).pids;
}

export function mayStandDown(): boolean {
  return standby?.pids !== undefined && !rewrittenBeneath;
}

/** Reports whether the hook script, given that argument and event, would have nothing to say. */
export async function isClear(host: Host, argument: string, event: string): Promise<boolean> {
  const asked = standby;
  if (!asked?.pids || event.length > maxScreened) return false;
  const answer = questions.then(async () => {
    asked.busySince = Date.now();
    try {
      const sent = host.send({ token: asked.token, text: `${argument} ${event}\n` });
      const [{ clear, notice }] = await Promise.all([readLine(host, asked.token), sent]);
      if (notice) host.log(notice);
      return clear === true;
    } catch {
      await stop(host, asked); // its next answer could be this one
      return false;
    } finally {
      asked.busySince = undefined;
    }
  });
  questions = answer;
  return await answer;
}

function tell(host: Host, value: string | undefined): Promise<{ deny?: string }> {
  const change = changes.then(() => host.setVariable(value));
  [told, changes] = [value, change.catch(() => {})];
  return change;
}

/**
 * Runs the command hooks. sec's own stand down while every call before them is clear.
 * They ignore the variable once the standby has ended, as it does with this plugin.
 */
export async function runHooks<E>(host: Host, session: string, clear: boolean, e: E, next: Next<E>): Promise<unknown> {
  if (clear) {
    const value = `${session}:${standby?.pids}`;
    if (unclearCalls === 0 && told !== value) await tell(host, value);
    const replies = await next(e);
    if (next.trace.slice(1).every((link) => JSON.stringify(link.received) === JSON.stringify(e))) return replies;
    rewrittenBeneath = true;
  }
  unclearCalls++;
  try {
    if ((await tell(host, undefined)).deny) await stop(host);
    return await next(e);
  } finally {
    unclearCalls--;
  }
}

/** Has the command hooks see everything again, until the next prompt. Either step is enough. */
export async function giveUp(host: Host): Promise<void> {
  await Promise.allSettled([stop(host), tell(host, undefined)]);
}
