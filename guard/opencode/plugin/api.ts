// The small part of OpenCode's plugin API that sec.ts uses.

export interface Client {
  directory: string;
  client: { tui: { showToast(toast: { body: { message: string; variant: "warning" } }): Promise<unknown> } };
}

export interface Config {
  shell?: string;
  mcp?: Record<string, { command?: string[]; environment?: Record<string, string> }>;
}

export interface Args {
  [name: string]: unknown;
  /** Added by sec.ts. */
  asWritten?: object;
}

export interface Result {
  metadata?: { outputPath?: unknown };
}

export interface Message {
  info: { role: string; sessionID: string };
  parts: { state?: { input?: Args } }[];
}

export interface Event {
  type: string;
  properties: { sessionID?: string; info?: { summary?: { diffs?: object[] } } };
}

interface Call {
  tool: string;
  sessionID: string;
  callID: string;
}

type Hook<Input, Output> = (input: Input, output: Output) => Promise<unknown>;

export interface Hooks {
  config(config: Config): Promise<void>;
  "shell.env": Hook<{ sessionID?: string }, { env: Record<string, string> }>;
  "tool.execute.before": Hook<Call, { args: Args }>;
  "tool.execute.after": Hook<Call, Result>;
  "chat.message": Hook<{ sessionID: string }, { parts: object[] }>;
  "experimental.chat.messages.transform": Hook<unknown, { messages: Message[] }>;
  "experimental.chat.system.transform": Hook<{ sessionID?: string }, { system: string[] }>;
  event(input: { event: Event }): Promise<void>;
  dispose(): Promise<void>;
}
