// Written by `sec hooks install`. It has the session's bash start each command through sec, once the
// client has judged the command as the model wrote it. It is run as JavaScript, so it spells out no type.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { joinSession } from "@github/copilot-sdk/extension";
import { script } from "./installed.ts";

const session = await joinSession({});
const plain = ["--norc", "--noprofile"];
const processFlags = [...plain, "-p", join(dirname(script), "shell"), ...plain];

if ((await session.rpc.options.update({ shell: { processFlags } })).success) {
  // Without this sign, the hooks give each command a first line that does the same.
  const sign = join(dirname(script), "joined", session.sessionId);
  mkdirSync(dirname(sign), { recursive: true });
  writeFileSync(sign, String(process.pid));
  process.once("exit", () => rmSync(sign, { force: true }));
  process.once("SIGTERM", () => process.exit());
}
