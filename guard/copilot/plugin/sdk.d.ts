// The small part of Copilot CLI's SDK that extension.ts uses.
declare module "@github/copilot-sdk/extension" {
  export function joinSession(options: object): Promise<{
    sessionId: string;
    rpc: { options: { update(options: { shell: { processFlags: string[] } }): Promise<{ success: boolean }> } };
  }>;
}
