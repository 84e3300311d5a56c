// The pi extension. pi.py reads what it sends, and words what it shows.
import { hookRunner } from "./bridge.mjs";

const SUBCOMMANDS = ["status", "last", "output", "check", "mode", "on", "off"];
const SHOWN_CHARS = 2000;
const REFUSALS = {
  declined: "The user declined it. Do not try another way; ask them what they want instead.",
  not_run: "The dialog failed, so the call is blocked. Tell the user, and try again if they agree.",
};

export default (settings) => (pi) => {
  const runHook = hookRunner(settings);
  // Calls that shadow mode let run before the outside judge had answered.
  const pending = new Map();
  let lastCall, lastOutput;

  async function send(event, payload, ctx) {
    const context = { sessionId: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, hasUI: ctx.hasUI };
    const answer = await runHook(event, { ...payload, ...context });
    if (answer.status) ctx.ui.setStatus("jevweb", answer.status);
    for (const level of ["warning", "info"]) {
      if (answer[level] && ctx.hasUI) ctx.ui.notify(answer[level], level);
      else if (answer[level]) console.error(answer[level]);
    }
    return answer;
  }

  async function confirm(question, { toolName, input }, ctx) {
    // As JSON, so that escape sequences in the call cannot redraw the dialog.
    const shown = JSON.stringify(input, null, 1);
    const cut = shown.length > SHOWN_CHARS ? `\n… and ${shown.length - SHOWN_CHARS} more characters` : "";
    const message = `${toolName} ${shown.slice(0, SHOWN_CHARS)}${cut}\n\n${question}`;
    try {
      const confirmed = await ctx.ui.confirm("Run this call?", message, { signal: ctx.signal });
      if (ctx.signal?.aborted) return "not_run";
      return confirmed === true ? "approved" : "declined";
    } catch {
      return "not_run";
    }
  }

  pi.on("session_start", async (_event, ctx) => {
    lastCall = lastOutput = undefined;
    if (ctx.hasUI) await send("session_start", {}, ctx);
  });

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    await send("before_agent_start", { prompt }, ctx);
  });

  pi.on("tool_call", async (event, ctx) => {
    const answer = await send("tool_call", event, ctx);
    lastCall = answer.id;
    if (answer.pending) pending.set(event.toolCallId, answer.id);
    if (answer.block) return { block: true, reason: answer.block };
    if (!answer.ask) return;
    const outcome = await confirm(answer.ask, event, ctx);
    await send("dialog", { ...event, outcome }, ctx);
    if (outcome !== "approved") return { block: true, reason: `${answer.ask} ${REFUSALS[outcome]}` };
  });

  pi.on("tool_result", async ({ toolName, toolCallId, input, content, isError }, ctx) => {
    const answer = await send("tool_result", { toolName, toolCallId, input, content, isError }, ctx);
    lastOutput = answer.id ?? lastOutput;
    const id = pending.get(toolCallId);
    if (pending.delete(toolCallId)) await send("verdict", { id }, ctx);
    if (!answer.notice) return;
    return { content: [...(answer.replacement ?? content), { type: "text", text: answer.notice }] };
  });

  pi.registerCommand("jev", {
    description: `The team's gate: ${SUBCOMMANDS.join(", ")}`,
    getArgumentCompletions: (prefix) =>
      SUBCOMMANDS.filter((word) => word.startsWith(prefix)).map((value) => ({ value, label: value })),
    handler: async (text, ctx) => {
      await send("command", { arguments: text, lastCall, lastOutput }, ctx);
    },
  });
};
