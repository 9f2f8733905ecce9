// What the panel needs from outside pi: the clipboard and the user's editor.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { copyToClipboard } from "@earendil-works/pi-coding-agent";
import type { TUI } from "@earendil-works/pi-tui";
import type { PiSettings } from "./versions.ts";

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

export async function editText(tui: TUI, settings: PiSettings, text: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "pi-btw-"));
  const file = join(folder, "question.md");
  try {
    await writeFile(file, text);
    await editFile(tui, settings, file);
    return new TextDecoder().decode(await readFile(file)).trimEnd();
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The command is chosen and split as pi does it. */
export async function editFile(tui: TUI, settings: PiSettings, file: string, line?: number): Promise<void> {
  const isWindows = process.platform === "win32";
  const { VISUAL, EDITOR } = process.env;
  const command = settings.externalEditor?.trim() || VISUAL || EDITOR || (isWindows ? "notepad" : "nano");
  const [program = "", ...args] = command.split(" ");
  const place = line ? placeFor(basename(program), file, line) : [file];
  // Windows starts an editor through its shell, where a file's name must not be read as commands.
  const quoted = isWindows ? place.map((argument) => `"${argument}"`) : place;
  tui.stop({ preserveScreen: true });
  try {
    const [code] = await once(spawn(program, [...args, ...quoted], { stdio: "inherit", shell: isWindows }), "close");
    if (code !== 0) throw new Error(`${program} ended with status ${code}`);
  } finally {
    tui.start();
    tui.requestRender(true);
  }
}

/** Editors do not agree on how a line is named. One that is not known here gets the file alone. */
function placeFor(editor: string, file: string, line: number): string[] {
  if (/^([gmn]?vim?|nano|emacs(client)?|micro|kak|hx)\b/.test(editor)) return [`+${line}`, file];
  if (/^(code|codium|cursor|windsurf)\b/.test(editor)) return ["--goto", `${file}:${line}`];
  return [/^(subl|zed)\b/.test(editor) ? `${file}:${line}` : file];
}
