// pi's completion of paths, made to suit a side question.
import type { AutocompleteProvider, AutocompleteSuggestions } from "@earendil-works/pi-tui";

/** The same provider, with other suggestions. */
export function suggesting(
  provider: AutocompleteProvider,
  getSuggestions: AutocompleteProvider["getSuggestions"],
): AutocompleteProvider {
  return {
    getSuggestions,
    triggerCharacters: provider.triggerCharacters,
    applyCompletion: provider.applyCompletion.bind(provider),
    shouldTriggerFileCompletion: provider.shouldTriggerFileCompletion?.bind(provider),
  };
}

/** pi's editor removes an item's `trigger` from the text. The agent needs no `@`, but here it is what attaches. */
export const withMentionsKept = (found: AutocompleteSuggestions | null): AutocompleteSuggestions | null =>
  found && { ...found, items: found.items.map((item) => ({ ...item, trigger: undefined })) };

/** pi's commands mean nothing in the panel, which lists its own actions. */
export const pathsOnly = (provider: AutocompleteProvider): AutocompleteProvider =>
  suggesting(provider, async (lines, line, column, options) => {
    const isPath = options.force || /@("[^"]*|\S*)$/.test(lines[line]?.slice(0, column) ?? "");
    return isPath ? withMentionsKept(await provider.getSuggestions(lines, line, column, options)) : null;
  });
