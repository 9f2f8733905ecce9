// npm run dist [-- <target>… | --pack-only]
// Builds the targets' binaries into dist/binaries, then packs every binary there and the main package into dist.
// With no target it builds those for Linux, which need zig and cargo-zigbuild. Android needs its NDK, and the
// others a machine of their kind.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { cargoArtifact, root } from "./cargo.mjs";
import { PLATFORMS, pack } from "./pack.mjs";

const TARGETS = PLATFORMS.map(({ name }) => name);
/** The oldest that Rust supports. A plain build would need one as new as the building machine's. */
const GLIBC = "2.17";
/** Android 7, the oldest that Termux runs on. */
const ANDROID_API = 24;
/** Every install downloads it. */
const MAX_LINUX_BYTES = 14_000_000;
const dist = join(root, "dist");
const binary = (target) => join(dist, "binaries", `${target}.node`);

function androidTools() {
  const ndk = process.env.ANDROID_NDK_LATEST_HOME;
  if (!ndk) throw new Error("Set ANDROID_NDK_LATEST_HOME to the folder of an Android NDK for Linux.");
  const tools = join(ndk, "toolchains", "llvm", "prebuilt", "linux-x86_64", "bin");
  const compiler = join(tools, `aarch64-linux-android${ANDROID_API}-clang`);
  return {
    CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER: compiler,
    CC_aarch64_linux_android: compiler,
    AR_aarch64_linux_android: join(tools, "llvm-ar"),
  };
}

function build(target) {
  const triple = PLATFORMS.find(({ name }) => name === target)?.rustTarget;
  if (!triple) throw new Error(`Unknown target ${target}; use one of ${TARGETS.join(", ")}`);
  // zig links against an old glibc, or musl, from any Linux machine.
  const program = target.startsWith("linux") ? "cargo-zigbuild" : "cargo";
  const args = ["--target", target.endsWith("gnu") ? `${triple}.${GLIBC}` : triple];
  // musl must be shared for a library to load; on Windows a static runtime spares users its installer.
  const crt = { musl: "-crt-static", msvc: "+crt-static" }[target.split("-")[2]];
  const env = crt ? { RUSTFLAGS: `-C target-feature=${crt}` } : target.startsWith("android") ? androidTools() : {};
  const standardLibrary = execFileSync("rustc", ["--print", "target-libdir", "--target", triple], {
    encoding: "utf8",
  }).trim();
  // A toolchain that has no standard library for the target can build one from its rust-src component.
  if (!existsSync(standardLibrary)) {
    args.push("-Zbuild-std");
    env.RUSTC_BOOTSTRAP = "1";
  }
  const library = cargoArtifact({ program, args, env });
  const { size } = statSync(library);
  console.error(`${target}: ${size} bytes`);
  if (target.startsWith("linux") && size >= MAX_LINUX_BYTES) {
    throw new Error(`The ${target} binary must be under ${MAX_LINUX_BYTES} bytes. See profile.release in Cargo.toml.`);
  }
  copyFileSync(library, binary(target));
}

const args = process.argv.slice(2);
const linux = TARGETS.filter((target) => target.startsWith("linux"));
mkdirSync(join(dist, "binaries"), { recursive: true });
(args.length === 0 ? linux : args.filter((arg) => arg !== "--pack-only")).forEach(build);

const built = TARGETS.filter((target) => existsSync(binary(target)));
console.log(pack(Object.fromEntries(built.map((target) => [target, binary(target)])), dist).join("\n"));
