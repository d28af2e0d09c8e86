// Builds a .vsix with the server inside, for the platform that the server was built for.
//
//   npm run package -- [--server BINARY] [--version VERSION] [--out FILE_OR_FOLDER]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

const extension = path.dirname(import.meta.dirname);
const repository = path.resolve(extension, "../..");
const { values: options } = parseArgs({
  options: {
    server: { type: "string" },
    version: { type: "string", default: manifest.version },
    out: { type: "string", default: path.join(extension, "crd-ls.vsix") },
  },
});

const stage = fs.mkdtempSync(path.join(os.tmpdir(), "crd-ls-vsix-"));
try {
  const built = path.join(stage, "crd-ls");
  if (options.server) {
    fs.copyFileSync(fromCaller(options.server), built);
  } else {
    console.log("Building the server. The first time takes some minutes.");
    go(["build", "-ldflags", `-s -w -X main.version=${options.version}`, "-o", built, "./cmd/crd-ls"]);
  }
  const target = platformOf(built);
  const notices = path.join(stage, "THIRD-PARTY-NOTICES.txt");
  go(["run", "./release/notices", built, notices], { GOOS: "", GOARCH: "" });
  fs.chmodSync(built, 0o755);
  if (target.startsWith("win32")) fs.renameSync(built, `${built}.exe`);

  fs.appendFileSync(notices, (await bundle()).map(noticeOf).join(""));
  fs.copyFileSync(path.join(extension, "README.md"), path.join(stage, "README.md"));
  for (const file of fs.readdirSync(repository).filter((name) => /^(LICENSE|NOTICE)/.test(name))) {
    fs.copyFileSync(path.join(repository, file), path.join(stage, file));
  }
  const shipped = { ...manifest, version: options.version, scripts: undefined, devDependencies: undefined };
  fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify(shipped, null, 2));
  fs.writeFileSync(path.join(stage, ".vscodeignore"), "");
  await createVSIX({
    cwd: stage,
    packagePath: fromCaller(options.out),
    target,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  fs.rmSync(stage, { recursive: true, force: true });
}

/**
 * npm runs scripts in the package's folder, and a path on the command line is the caller's.
 * @param {string} file
 */
function fromCaller(file) {
  return path.resolve(process.env.INIT_CWD ?? ".", file);
}

/** @param {string[]} args */
function go(args, env = {}) {
  return execFileSync("go", args, {
    cwd: repository,
    env: { ...process.env, CGO_ENABLED: "0", ...env },
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
}

/**
 * Returns VS Code's name for the platform of a Go binary.
 * @param {string} binary
 */
function platformOf(binary) {
  const info = go(["version", "-m", binary]);
  const [system, processor] = [/\bGOOS=(\w+)/, /\bGOARCH=(\w+)/].map((setting) => setting.exec(info)?.[1]);
  if (!system || !processor) throw new Error("the server is not a Go program");
  return `${system.replace("windows", "win32")}-${processor.replace("amd64", "x64")}`;
}

/** Bundles the extension, and returns the folders of the packages that went in. */
async function bundle() {
  const { metafile } = await build({
    absWorkingDir: extension,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, manifest.main),
    bundle: true,
    minify: true,
    keepNames: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  const folders = Object.keys(metafile.inputs).flatMap(
    (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  return [...new Set(folders)].sort();
}

/** @param {string} folder */
function noticeOf(folder) {
  const licence = fs.readdirSync(path.join(extension, folder)).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${folder} has no licence file`);
  const rule = "=".repeat(80);
  const text = fs.readFileSync(path.join(extension, folder, licence), "utf8");
  return `${rule}\n${folder.replace(/^.*node_modules\//, "")}: ${licence}\n${rule}\n\n${text}\n`;
}
