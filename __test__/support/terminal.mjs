// A program in a pseudo-terminal, and the screen that it draws.
import { spawn } from "@lydell/node-pty";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import xterm from "@xterm/headless";
import { until } from "./wait.mjs";

export const KEYS = {
  enter: "\r",
  tab: "\t",
  // As the kitty protocol sends it: a lone ESC byte could run together with the next key.
  esc: "\x1b[27u",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[1~",
  end: "\x1b[4~",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  altSlash: "\x1b[47;3u",
  ctrl: (letter) => String.fromCharCode(letter.charCodeAt(0) & 0x1f),
  paste: (text) => `\x1b[200~${text}\x1b[201~`,
};

/** The panel's footer, once an answer has ended. */
export const ANSWERED = "type to follow up";

export class Terminal {
  /** Every byte that the program wrote. */
  output = "";
  clipboard = [];
  title = "";
  exited = false;

  constructor([program, ...args], { cols = 100, rows = 30, ...options }) {
    this.xterm = new xterm.Terminal({ cols, rows, allowProposedApi: true, scrollback: 5000 });
    this.xterm.loadAddon(new Unicode11Addon());
    this.xterm.unicode.activeVersion = "11";
    this.xterm.parser.registerOscHandler(
      52,
      (data) => this.clipboard.push(Buffer.from(data.split(";")[1], "base64").toString()) > 0,
    );
    this.xterm.onTitleChange((title) => (this.title = title));
    this.pty = spawn(program, args, { cols, rows, ...options });
    this.pty.onData((data) => {
      this.output += data;
      this.xterm.write(data);
    });
    this.xterm.onData((reply) => this.exited || this.pty.write(reply));
    this.exit = new Promise((resolve) => this.pty.onExit(resolve)).then(() => (this.exited = true));
  }

  /** pi draws its footer first, and drops shortcuts until its extensions have started. Then it sets the title. */
  async ready() {
    await this.sees(/%\/\d+|\?\/\d+/);
    await until(
      () => this.title,
      () => `pi to set the title, on:\n${this.screen}`,
    );
  }

  lines(from = this.xterm.buffer.active.baseY) {
    const buffer = this.xterm.buffer.active;
    return Array.from({ length: buffer.length - from }, (_, row) =>
      buffer
        .getLine(from + row)
        .translateToString(true)
        .trimEnd(),
    );
  }

  get screen() {
    return this.lines().join("\n");
  }

  #shows(wanted) {
    return typeof wanted === "string" ? this.screen.includes(wanted) : wanted.exec(this.screen);
  }

  sees(wanted) {
    return until(
      () => this.#shows(wanted),
      () => `${wanted} on:\n${this.screen}`,
    );
  }

  loses(wanted) {
    return until(
      () => !this.#shows(wanted),
      () => `${wanted} to leave:\n${this.screen}`,
    );
  }

  /** The cell at which `text` starts. It must have only narrow characters before it. */
  cellAt(text) {
    const row = this.lines().findIndex((line) => line.includes(text));
    const buffer = this.xterm.buffer.active;
    return buffer.getLine(buffer.baseY + row).getCell(this.lines()[row].indexOf(text));
  }

  press(...keys) {
    this.pty.write(keys.join(""));
  }

  /** Types a line into pi's editor and sends it. */
  async submit(text) {
    this.press(KEYS.paste(text));
    await this.sees(text.slice(0, 8).trim());
    this.press(KEYS.enter);
  }

  /** Types a line key by key, all in one write, and presses Enter. */
  type(text) {
    this.press(text, KEYS.enter);
  }

  resize(cols, rows) {
    this.xterm.resize(cols, rows);
    this.pty.resize(cols, rows);
  }

  stop() {
    if (!this.exited) this.pty.kill("SIGKILL");
    return this.exit;
  }
}
