// The OpenCode plugin. opencode.py reads what it sends.
import { hookRunner } from "./bridge.mjs";

export default (settings) =>
  async ({ client, directory }) => {
    const runHook = hookRunner(settings);

    async function send(event, input, output) {
      const answer = await runHook(event, { input, output, cwd: directory });
      if (answer.warning) {
        const toast = { body: { message: answer.warning, variant: "warning" } };
        // `opencode run` has no screen to show it on.
        client.tui.showToast(toast).catch(() => {});
      }
      return answer;
    }

    return {
      "chat.message": async (input, { parts }) => {
        await send("chat.message", input, { parts });
      },

      "tool.execute.before": async (input, output) => {
        const { block } = await send("tool.execute.before", input, output);
        if (block) throw new Error(block);
      },

      "tool.execute.after": async (input, result) => {
        const { notice, replacement } = await send("tool.execute.after", input, result);
        if (typeof result?.output === "string") {
          if (replacement && result.metadata?.output) result.metadata.output = replacement;
          result.output = (replacement ?? result.output) + (notice ? `\n\n${notice}` : "");
        } else if (notice) {
          result.content = [...(replacement ?? result.content), { type: "text", text: notice }];
        }
      },
    };
  };
