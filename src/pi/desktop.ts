// What the panel needs from outside pi: the clipboard and the user's editor.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { copyToClipboard } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";

export async function copy(text: string): Promise<void> {
  await copyToClipboard(text);
  const { TMUX, DISPLAY, WAYLAND_DISPLAY, SSH_CONNECTION } = process.env;
  const hasOwnClipboard = process.platform !== "linux" || DISPLAY || WAYLAND_DISPLAY;
  if (!TMUX || (hasOwnClipboard && !SSH_CONNECTION)) return;
  // pi has asked the terminal to copy, which tmux by default lets no program do but itself.
  const tmux = spawn("tmux", ["load-buffer", "-w", "-"], { stdio: ["pipe", "ignore", "ignore"] });
  tmux.stdin.on("error", () => {}).end(text);
  const [code] = await once(tmux, "close");
  if (code !== 0) throw new Error("tmux did not take it");
}

/** The command is chosen and split as pi does it. */
export async function editExternally(tui: TUI, configured: string | undefined, text: string): Promise<string> {
  const isWindows = process.platform === "win32";
  const command = configured?.trim() || process.env.VISUAL || process.env.EDITOR || (isWindows ? "notepad" : "nano");
  const [program = "", ...args] = command.split(" ");
  const folder = await mkdtemp(join(tmpdir(), "pi-btw-"));
  const file = join(folder, "question.md");
  tui.stop({ preserveScreen: true });
  try {
    await writeFile(file, text);
    const [code] = await once(spawn(program, [...args, file], { stdio: "inherit", shell: isWindows }), "close");
    if (code !== 0) throw new Error(`${program} ended with status ${code}`);
    return new TextDecoder().decode(await readFile(file)).trimEnd();
  } finally {
    tui.start();
    tui.requestRender(true);
    await rm(folder, { recursive: true, force: true });
  }
}
