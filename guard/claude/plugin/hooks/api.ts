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

interface Events {
  "session.start": { isInteractive: boolean };
  "session.append": Row;
  "prompt.submit": { text: string; command?: unknown };
  "command.run": { args: string };
}

type Hook<E> = ($: Engine, e: E, next: ((e: E) => Promise<unknown>) & { called?: boolean }) => unknown;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Events[Name]>): { catch(handler: Hook<Events[Name]>): void };
  (name: "tool.call", only: Call, hook: Hook<Call>): void;
}
