import fs from "node:fs";
import path from "node:path";
import type { Keyboard, Locator, Page } from "playwright-core";

/** Long enough for a loaded machine. Nothing waits this long unless it fails. */
const timeoutMs = Number(process.env.CRD_LS_TIMEOUT_MS ?? 120_000);

/** What a user can see and do in a VS Code window. */
export class Workbench {
  readonly page: Page;
  readonly keys: Keyboard;
  readonly folder: string;

  constructor(page: Page, folder: string) {
    page.setDefaultTimeout(timeoutMs);
    this.page = page;
    this.keys = page.keyboard;
    this.folder = folder;
  }

  async see(selector: string, text?: string | RegExp): Promise<Locator> {
    const found = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  async seeNo(selector: string, text?: string): Promise<void> {
    await this.page
      .locator(selector, { hasText: text })
      .filter({ visible: true })
      .first()
      .waitFor({ state: "detached" });
  }

  async click(selector: string, text?: string | RegExp): Promise<void> {
    await (await this.see(selector, text)).click();
  }

  /** Selects within the editor of a file. */
  in(file: string, selector: string): string {
    return `.monaco-editor[data-uri*="${file}"] ${selector}`;
  }

  async seeFocusIn(file: string): Promise<void> {
    await this.see(`.monaco-editor.focused[data-uri*="${file}"]`);
  }

  async seeErrors(count: number): Promise<void> {
    await this.see(`[id="status.problems"]`, new RegExp(`^\\s*${count}\\s`));
  }

  async seeStatus(text: string | RegExp): Promise<void> {
    await this.see(`[id="crd-ls.crd-ls.status"]`, text);
  }

  async command(title: string): Promise<void> {
    await this.keys.press("F1");
    await this.pick(`>${title}`, title);
  }

  /** Filters the open quick pick, and takes its first row. */
  async pick(filter: string, label: string): Promise<void> {
    await (await this.see(".quick-input-box input")).fill(filter);
    await this.see(".quick-input-list .monaco-list-row.focused", label);
    await this.keys.press("Enter");
  }

  async open(file: string): Promise<void> {
    await this.keys.press("F1");
    await this.pick(file, file);
    await this.seeFocusIn(file);
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.keys.press("F1");
    await this.pick(`:${line}:${column}`, String(line));
    await this.see(`[id="status.editor.selection"]`, `Ln ${line}, Col ${column}`);
  }

  /** Returns the saved text, since the screen has other spaces and only some lines. */
  async save(file: string): Promise<string> {
    await this.see(".tab.active.dirty", path.basename(file));
    await this.keys.press("Control+s");
    await this.seeNo(".tab.dirty", path.basename(file));
    return fs.readFileSync(path.join(this.folder, file), "utf8");
  }

  configure(settings: Record<string, unknown>): void {
    fs.writeFileSync(path.join(this.folder, ".vscode/settings.json"), JSON.stringify(settings));
  }

  /** Takes a picture if CRD_LS_SCREENSHOTS names a folder for it. */
  async screenshot(name: string): Promise<void> {
    const folder = process.env.CRD_LS_SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: path.join(folder, `${name}.png`), animations: "disabled" });
  }
}
