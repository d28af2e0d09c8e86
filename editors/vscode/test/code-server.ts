// Runs code-server on loopback with the built extension, and opens folders in it with Chromium.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium } from "playwright-core";
import { Workbench } from "./workbench.ts";

const extension = path.dirname(import.meta.dirname);
const examples = path.resolve(extension, "../../examples");

// None of these bears on typing.
const userSettings = {
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.fontSize": 13,
  "editor.guides.indentation": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "security.workspace.trust.banner": "never",
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "window.commandCenter": false,
  "window.title": "${rootName}",
  "workbench.activityBar.location": "hidden",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class CodeServer {
  readonly #home = fs.mkdtempSync(path.join(os.tmpdir(), "crd-ls-vscode-"));
  #process: ChildProcess | undefined;
  #browser: Browser | undefined;
  #host = "";

  async start(): Promise<void> {
    write(path.join(this.#home, "user/User/settings.json"), JSON.stringify(userSettings));
    const xdg = { XDG_CONFIG_HOME: this.#home, XDG_DATA_HOME: this.#home, XDG_CACHE_HOME: this.#home };
    const env = { ...process.env, ...xdg, EXTENSIONS_GALLERY: "{}" };
    const folders = ["--user-data-dir", `${this.#home}/user`, "--extensions-dir", `${this.#home}/extensions`];
    const vsix = process.env.CRD_LS_VSIX ?? path.join(extension, "crd-ls.vsix");
    execFileSync("code-server", [...folders, "--install-extension", vsix], { env });

    const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    const server = spawn("code-server", [...folders, ...offline, "--bind-addr", "127.0.0.1:0", "--auth", "none"], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.#process = server;
    for await (const line of createInterface(server.stdout)) {
      this.#host = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(line)?.[1] ?? "";
      if (this.#host) break;
    }
    if (!this.#host) throw new Error("code-server ended before it listened");
    server.stdout.resume();

    this.#browser = await chromium.launch({
      executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
  }

  /** Opens a new folder, in Restricted Mode, with some of the examples and the given files. */
  async open(exampleFiles: string[], files: Record<string, string>, first: string): Promise<Workbench> {
    if (!this.#browser) throw new Error("code-server has not started");
    const folder = path.join(this.#home, "platform");
    for (const file of exampleFiles) fs.cpSync(path.join(examples, file), path.join(folder, file));
    for (const [file, text] of Object.entries(files)) write(path.join(folder, file), text);
    const page = await this.#browser.newPage({ viewport: { width: 1360, height: 560 } });
    const payload = JSON.stringify([["openFile", `vscode-remote://${this.#host}${folder}/${first}`]]);
    const workbench = new Workbench(page, folder);
    await page.goto(`http://${this.#host}/?${new URLSearchParams({ folder, payload }).toString()}`);
    return workbench;
  }

  /** Returns the path of the server in the installed extension. */
  binary(): string {
    const found = execFileSync("find", [path.join(this.#home, "extensions"), "-name", "crd-ls", "-type", "f"]);
    return found.toString().trim();
  }

  async stop(): Promise<void> {
    await this.#browser?.close();
    if (this.#process?.pid && this.#process.exitCode === null) {
      process.kill(-this.#process.pid, "SIGKILL"); // the group, with the extension host and the server
      await once(this.#process, "exit");
    }
    fs.rmSync(this.#home, { recursive: true, force: true, maxRetries: 5 });
  }
}

function write(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}
