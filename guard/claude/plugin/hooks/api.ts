// The small part of Claude Code's function-hook API that this plugin uses.

export interface Engine {
  process: {
    run(
      argv: string[],
      init: { cwd: string; stdin: string; timeoutMs: number },
    ): Promise<{ exitCode: number; stdout: string }>;
    hookEnv(): Promise<Record<string, string>>;
    open(request: { argv: string[]; cwd: string; env: Record<string, string> }): Promise<{ token: unknown }>;
    send(input: { token: unknown; text: string }): Promise<void>;
    read(child: { token: unknown }): Promise<{ stream?: string; text?: string }>;
    close(child: { token: unknown }): Promise<void>;
  };
  clock: { every(ms: number, run: () => unknown): Timer };
  env: { set(name: string, value: string | undefined): Promise<{ deny?: string }> };
  settings: { read(from: { source: string }): Promise<{ hooks?: object }> };
  session: { id(): Promise<string>; cwd(): Promise<string>; root(): Promise<string> };
  tool: { check(call: { tool: string; input: object }): Promise<{ decision: string }> };
  ui: { log(text: string): void };
}

export interface Timer {
  cancel(): void;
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

/** What the command hooks get after a call. */
export interface Finished {
  session_id: string;
  tool_name: string;
  tool_use_id: string;
  tool_response?: { stdout?: string };
}

interface Events {
  "session.start": { isInteractive: boolean };
  "session.append": Row;
  "classic.PreToolUse": Call;
  "classic.PostToolUse": Finished;
  "classic.ConfigChange": object;
  "prompt.submit": { text: string; command?: unknown };
  "command.run": { args: string };
}

/** Runs the hooks beneath. Its trace then has what each of them was given, the command hooks last. */
export type Next<E> = ((e: E) => Promise<unknown>) & { called?: boolean; trace: { received: E }[] };

type Hook<E> = ($: Engine, e: E, next: Next<E>) => unknown;

interface Registered<E> {
  catch(handler: Hook<E>): void;
}

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Events[Name]>): Registered<Events[Name]>;
  (name: "session.append", only: { door: RegExp }, hook: Hook<Row>): Registered<Row>;
  (name: "tool.call", only: Call, hook: Hook<Call>): void;
}
