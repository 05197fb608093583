import type { Elicit, Question } from "@mcpyard/client";
import { errorCode, errorMessage } from "@mcpyard/core";
import { note } from "../../terminal/output.js";
import { ask, canAsk, confirm } from "../../terminal/prompt.js";
import { typedValue } from "./typed-value.js";

type Answer = Awaited<ReturnType<Elicit>>;
type Form = Exclude<Question, { mode: "url" }>["requestedSchema"];

/** Puts a server's question to the person at the terminal. With nobody there, it is declined. */
export async function askOnTerminal(server: string, question: Question): Promise<Answer> {
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  note(`"${server}" asks: ${question.message}`);
  if (question.mode === "url") note(question.url);
  if (!canAsk()) {
    note("Declined, as there is no terminal to answer on.");
    return { action: "decline" };
  }
  try {
    if (question.mode === "url")
      return { action: (await confirm("Have you opened it?")) ? "accept" : "decline" };
    if (!(await confirm("Answer?"))) return { action: "decline" };
    return { action: "accept", content: (await fillIn(question.requestedSchema)) as Answer["content"] };
  } catch (error) {
    if (errorCode(error) !== "CANCELLED") throw error;
    return { action: "cancel" };
  }
}

/** Asks the person at the terminal whether a call may go ahead. */
export function confirmOnTerminal(message: string): Promise<boolean> {
  note(message);
  return confirm("Allow this call?");
}

async function fillIn(form: Form): Promise<Record<string, unknown>> {
  const answers: [string, unknown][] = [];
  for (const [name, field] of Object.entries(form.properties)) {
    const choices =
      "enum" in field ? field.enum : "oneOf" in field ? field.oneOf.map((one) => one.const) : [field.type];
    const label = `${field.title ?? name} (${choices.join(", ")})${field.default === undefined ? "" : ` [${field.default}]`}:`;
    const isNeeded = form.required?.includes(name) && field.default === undefined;
    for (;;) {
      const text = await ask(label);
      if (text === "" && isNeeded) continue;
      try {
        if (text !== "") answers.push([name, typedValue(name, [text], field, form)]);
        break;
      } catch (error) {
        note(errorMessage(error));
      }
    }
  }
  return Object.fromEntries(answers);
}
