// pi's `read` tool finds an image's type and sizes it.
import { type ExtensionContext, createReadTool } from "@earendil-works/pi-coding-agent";
import type { Target } from "./facts.ts";
import type { Part } from "./protocol.ts";

export async function loadImage(
  ctx: ExtensionContext,
  { model, settings }: Target,
  path: string,
): Promise<Part | null> {
  const options = { autoResizeImages: settings.images?.autoResize, resizeOptions: model.inputLimits?.images?.resize };
  const { content } = await createReadTool(ctx.cwd, options).execute("btw", { path });
  const image = content.find((part) => part.type === "image");
  return image ? { type: "image", mimeType: image.mimeType, data: image.data } : null;
}
