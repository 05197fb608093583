import { errorCode, errorMessage } from "@mcpyard/core";
import type { ResourceSource } from "@mcpyard/server-kit";
import { ProtocolError, ProtocolErrorCode, ResourceNotFoundError } from "@modelcontextprotocol/server";
import { ownerOf } from "./owner.js";
import { statusOf } from "./results.js";
import type { Session } from "./session.js";
import type { Sessions } from "./sessions.js";

const URI = /^mcpyard:\/\/sessions\/(\w+)(?:\/(status)|\/transcript(?:\?cursor=(\d+))?)$/;
const JSON_LINES = "application/jsonl";

export const transcriptUri = (id: string) => `mcpyard://sessions/${id}/transcript`;
export const statusUri = (id: string) => `mcpyard://sessions/${id}/status`;

/** Each session's transcript, in pages, and its status. */
export function sessionResources(sessions: Sessions): ResourceSource {
  return {
    list: (_, call) => ({
      resources: sessions.list(ownerOf(call)).flatMap(({ id, plan }) => [
        { uri: transcriptUri(id), name: `${plan.profile.id} ${id} transcript`, mimeType: JSON_LINES },
        { uri: statusUri(id), name: `${plan.profile.id} ${id} status`, mimeType: "application/json" },
      ]),
    }),
    templates: () => ({
      resourceTemplates: [
        {
          uriTemplate: `${transcriptUri("{session}")}{?cursor}`,
          name: "transcript",
          description: "One page of a transcript. Its _meta.nextUri leads to the next.",
          mimeType: JSON_LINES,
        },
      ],
    }),
    async read({ uri }, call) {
      const [, id = "", status, cursor = "0"] = URI.exec(uri) ?? [];
      try {
        const content = await contentOf(sessions.get(id, ownerOf(call)), status ? undefined : cursor);
        // Even a finished session changes with its next turn, long before that turn ends.
        return { contents: [{ uri, ...content }], ttlMs: 0 };
      } catch (error) {
        if (errorCode(error) === "SESSION_UNKNOWN") throw new ResourceNotFoundError(uri);
        if (errorCode(error) !== "CURSOR_INVALID") throw error;
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, errorMessage(error));
      }
    },
  };
}

async function contentOf(session: Session, cursor: string | undefined) {
  if (cursor === undefined)
    return {
      mimeType: "application/json",
      text: JSON.stringify({ ...statusOf(session), ...session.turn?.result }),
    };
  const { text, nextCursor } = await session.transcript.read({ cursor, tail: 1 });
  const next = nextCursor && { _meta: { nextUri: `${transcriptUri(session.id)}?cursor=${nextCursor}` } };
  return { mimeType: JSON_LINES, text, ...next };
}
