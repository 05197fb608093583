import { type Call, defineTool, structuredResult, type ToolDefinition } from "@mcpyard/server-kit";
import { beginSession, continueSession, type Harness } from "./begin.js";
import { listProfiles } from "./offered.js";
import { ownerOf } from "./owner.js";
import { statusOf, turnResult } from "./results.js";
import { noInput, readInput, sendInput, sessionInput, spawnInput, type Waiting } from "./schemas.js";
import type { Begun } from "./sessions.js";
import type { TurnTasks } from "./tasks.js";
import { MAX_PAGE_BYTES } from "./transcript.js";
import { waitIfAsked } from "./waiting.js";

const READS = { readOnlyHint: true, openWorldHint: false };
const RUNS_AN_AGENT = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };

export function harnessTools(harness: Harness, tasks: TurnTasks): ToolDefinition[] {
  const { options, sessions } = harness;

  async function reply(begun: Begun, input: Waiting, call: Call) {
    if (tasks.isWantedBy(call)) return tasks.create(begun, call);
    const hasEnded = () => begun.turn.result !== undefined;
    return turnResult(begun, await waitIfAsked(begun.session, hasEnded, input, call));
  }

  return [
    defineTool({
      name: "list_profiles",
      description: "Lists the agents that spawn can start.",
      annotations: READS,
      input: noInput,
      run: async () => structuredResult({ profiles: await listProfiles(options) }),
    }),
    defineTool({
      name: "spawn",
      description:
        "Starts another agent on a prompt, in a new session. With wait, returns its answer; otherwise collect that later with session_status.",
      annotations: RUNS_AN_AGENT,
      input: spawnInput,
      run: async (input, call) => reply(await beginSession(harness, input, ownerOf(call)), input, call),
    }),
    defineTool({
      name: "session_send",
      description:
        "Continues a session's conversation. Refused while a turn runs, unless steer interrupts it.",
      annotations: RUNS_AN_AGENT,
      input: sendInput,
      run: async (input, call) => reply(await continueSession(harness, input, ownerOf(call)), input, call),
    }),
    defineTool({
      name: "session_status",
      description: "Tells whether a session's turn still runs and, once it has ended, its answer or error.",
      annotations: READS,
      input: sessionInput,
      run({ session: id }, call) {
        const session = sessions.get(id, ownerOf(call));
        return structuredResult({ ...statusOf(session), ...session.turn?.result, folder: session.folder });
      },
    }),
    defineTool({
      name: "session_list",
      description: "Lists your sessions, whichever of your clients started them.",
      annotations: READS,
      input: noInput,
      run: (_, call) => structuredResult({ sessions: sessions.list(ownerOf(call)).map(statusOf) }),
    }),
    defineTool({
      name: "session_read",
      description: `Reads up to ${MAX_PAGE_BYTES} bytes of a session's transcript, the agent's own JSON events. Follow nextCursor for the rest.`,
      annotations: READS,
      input: readInput,
      async run(input, call) {
        const session = sessions.get(input.session, ownerOf(call));
        const { transcript } = session;
        const hasMore = () => input.cursor !== undefined && transcript.hasTextAt(input.cursor);
        const isReady = () => hasMore() || session.turn?.result !== undefined;
        const waited = await waitIfAsked(session, isReady, input, call);
        const { status } = statusOf(sessions.get(input.session, ownerOf(call)));
        return structuredResult({
          session: session.id,
          status,
          ...(await transcript.read(input)),
          ...waited,
        });
      },
    }),
    defineTool({
      name: "session_kill",
      description: "Ends a running turn and keeps the transcript. On a finished session, deletes it.",
      annotations: { readOnlyHint: false, destructiveHint: true, openWorldHint: false },
      input: sessionInput,
      async run({ session: id }, call) {
        const session = sessions.get(id, ownerOf(call));
        const { isLive } = session;
        await (isLive ? session.stop("Ended by session_kill") : sessions.remove(session));
        return structuredResult({ session: id, action: isLive ? "terminated" : "reaped" });
      },
    }),
  ];
}
