// pi decodes the terminal's bytes and knows the user's bindings. This passes both on to Rust.
import {
  type KeyId,
  type Keybinding,
  decodeKittyPrintable,
  getKeybindings,
  matchesKey,
  parseKey,
} from "@earendil-works/pi-tui";
import type { Binding, RawKey } from "./protocol.ts";

const PI_BINDINGS: [Binding, Keybinding][] = [
  ["submit", "tui.input.submit"],
  ["copy", "app.message.copy"],
  ["expand", "app.tools.expand"],
  ["externalEditor", "app.editor.external"],
  ["pasteImage", "app.clipboard.pasteImage"],
  ["selectModel", "app.model.select"],
  ["cycleThinking", "app.thinking.cycle"],
];

export function describeKey(data: string, shortcut: string): RawKey {
  // `parseKey` does not know tmux's Home and End.
  const name = (["home", "end"] as const).find((key) => matchesKey(data, key)) ?? parseKey(data) ?? "";
  const bound = PI_BINDINGS.find(([, id]) => getKeybindings().matches(data, id));
  const binding = matchesKey(data, shortcut as KeyId) ? "toggle" : (bound?.[0] ?? null);
  return { data, name, typed: decodeKittyPrintable(data) ?? null, binding };
}

export function keyNames(shortcut: string): { [binding in Binding]?: string } {
  const names = PI_BINDINGS.map(([binding, id]) => [binding, getKeybindings().getKeys(id).join(" ")]);
  return Object.fromEntries([["toggle", shortcut], ...names].filter(([, name]) => name));
}

/** pi hands over an emoji as two keys, and a provider as two deltas. Half of one cannot cross into Rust. */
export function characterJoiner(): (text: string) => string {
  let half = "";
  return (text) => {
    const joined = half + text;
    half = /[\ud800-\udbff]$/.test(joined) ? joined.slice(-1) : "";
    return joined.slice(0, joined.length - half.length);
  };
}
