// The small part of Claude Code's function-hook API that mask.ts uses.

export interface Engine {
  process: {
    run(
      argv: string[],
      init: { cwd: string; stdin: string; timeoutMs: number },
    ): Promise<{ exitCode: number; stdout: string }>;
  };
  session: { id(): Promise<string>; cwd(): Promise<string>; root(): Promise<string> };
  tool: { check(call: { tool: string; input: object }): Promise<{ decision: string }> };
  ui: { log(text: string): void };
}

/** A block of a message, as the Messages API has it. */
export interface Block {
  type: string;
  tool_use_id?: string;
  text?: string;
  content?: string | Block[];
}

export interface Row {
  door: string;
  origin: { tool?: string };
  message: { name?: string; content: Block[] };
}

/** A tool's name, beside the members of its input. */
export interface Call {
  tool: string;
  tool_use_id?: string;
}

/** What the command hooks get after a call. sec_receipt is for sec's own. */
export interface Finished {
  tool_use_id: string;
  tool_response?: { stdout?: string };
  sec_receipt?: string;
}

/** The command hooks' replies, taken together. */
export interface Replies {
  additionalContext?: string[];
}

interface Events {
  "session.start": { isInteractive: boolean };
  "session.append": Row;
  "prompt.submit": { text: string; command?: unknown };
  "command.run": { args: string };
}

type Hook<E, Result = unknown> = ($: Engine, e: E, next: ((e: E) => Promise<Result>) & { called?: boolean }) => unknown;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Events[Name]>): { catch(handler: Hook<Events[Name]>): void };
  (name: "tool.call", only: Call, hook: Hook<Call>): void;
  (name: "classic.PostToolUse", only: { tool_name: string }, hook: Hook<Finished, Replies | undefined>): void;
}
