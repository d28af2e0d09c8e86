import * as vscode from "vscode";
import { DidChangeConfigurationNotification } from "vscode-languageclient/node";
import { serverBinary } from "./binary.ts";
import { Client } from "./client.ts";
import { changedNotification, type Inventory, kindsRequest, restartNotification } from "./protocol.ts";

export type State = { name: "starting" } | { name: "running"; inventory: Inventory } | { name: "stopped"; why: string };

// A server that crashes this often in this time is left stopped.
const crashLimit = 3;
const crashWindowMs = 3 * 60_000;

/** Keeps one server running, and holds what it last said about the workspace. */
export class Server {
  readonly #extensionPath: string;
  readonly #log: vscode.LogOutputChannel;
  readonly #changed = new vscode.EventEmitter<void>();
  #state: State = { name: "starting" };
  #client: Client | undefined;
  /** Counts the stops, so that news from an earlier process can be told and ignored. */
  #generation = 0;
  #stopped: Promise<unknown> = Promise.resolve();
  #started: Promise<void> = Promise.resolve();
  #crashes: number[] = [];

  /** Fires when the state has changed, or the workspace has been diagnosed anew. */
  readonly onDidChange = this.#changed.event;

  constructor(extensionPath: string, log: vscode.LogOutputChannel) {
    this.#extensionPath = extensionPath;
    this.#log = log;
  }

  get state(): State {
    return this.#state;
  }

  /** Waits for a server that is starting, and fails if there is none. */
  async client(): Promise<Client> {
    await this.#started;
    if (!this.#client?.isRunning()) {
      throw new Error('The crd-ls server is not running. Run "crd-ls: Restart Server".');
    }
    return this.#client;
  }

  /** Tells the server to ask for its settings again. */
  async announceSettings(): Promise<void> {
    await this.#started;
    await this.#client?.sendNotification(DidChangeConfigurationNotification.type, { settings: null });
  }

  /** Starts a new server in place of the present one, if there is one. */
  restart(): void {
    const stopped = this.stop();
    const generation = this.#generation;
    const current = () => generation === this.#generation;
    this.#enter({ name: "starting" });
    this.#started = stopped
      .then(() => this.#start(current))
      .catch((error: unknown) => {
        if (current()) {
          const reason = error instanceof Error ? error.message : String(error);
          void this.#giveUp(
            `The crd-ls server could not start: ${reason}. Set "crd-ls.path" to a crd-ls binary, or clear it to use the extension's own.`,
          );
        }
      });
  }

  stop(): Promise<unknown> {
    this.#generation++;
    this.#stopped = Promise.all([this.#stopped, this.#client?.end()]);
    this.#client = undefined;
    return this.#stopped;
  }

  async #start(current: () => boolean): Promise<void> {
    const binary = serverBinary(this.#extensionPath);
    let initialized = false;
    const client = await Client.spawn(binary, this.#log, () => {
      if (current() && initialized) this.#crashed();
    });
    if (!current()) {
      return client.end();
    }
    this.#client = client;
    client.onNotification(changedNotification, () => void this.#refresh(client));
    client.onNotification(restartNotification, () => {
      if (current()) this.restart();
    });
    await client.start().catch((cause: unknown) => {
      throw new Error(`${binary} did not answer as a language server`, { cause });
    });
    initialized = true;
    this.#log.info(`Started ${binary} ${client.initializeResult?.serverInfo?.version ?? ""}`);
    void this.#refresh(client);
  }

  async #refresh(client: Client): Promise<void> {
    try {
      const inventory = await client.sendRequest(kindsRequest, {});
      if (client === this.#client) this.#enter({ name: "running", inventory });
    } catch (error) {
      if (client === this.#client) client.error("Listing the workspace's kinds failed.", error);
    }
  }

  #crashed(): void {
    const now = Date.now();
    this.#crashes = [...this.#crashes.filter((time) => now - time < crashWindowMs), now];
    if (this.#crashes.length < crashLimit) {
      this.#log.warn("The server crashed. Starting it again.");
      this.restart();
    } else {
      this.#crashes = [];
      void this.#giveUp(
        `The crd-ls server crashed ${crashLimit} times. See the log for the cause; if it is one file, add that to "crd-ls.exclude". Then restart the server.`,
      );
    }
  }

  async #giveUp(why: string): Promise<void> {
    void this.stop();
    this.#log.error(why);
    this.#enter({ name: "stopped", why });
    const choice = await vscode.window.showErrorMessage(
      why,
      { title: "Open Settings", command: "workbench.action.openSettings", argument: "@ext:crd-ls.crd-ls" },
      { title: "Show Log", command: "crd-ls.showLog", argument: undefined },
      { title: "Restart", command: "crd-ls.restart", argument: undefined },
    );
    if (choice) await vscode.commands.executeCommand(choice.command, choice.argument);
  }

  #enter(state: State): void {
    this.#state = state;
    void vscode.commands.executeCommand("setContext", "crd-ls.state", state.name);
    this.#changed.fire();
  }
}
