import type { Workbench } from "./workbench.ts";

const focusedOffer = ".suggest-widget.visible .monaco-list-row.focused";
const namedKeys: Record<string, string> = { "\n": "Enter", "\t": "Tab", "\b": "Backspace" };

/** Types into the active file with the keys that a person uses: no Escape and no Ctrl+Space. */
export class Typist {
  readonly file: string;
  readonly #window: Workbench;

  constructor(window: Workbench, file: string) {
    this.#window = window;
    this.file = file;
  }

  async type(text: string): Promise<void> {
    const { keys } = this.#window;
    for (const part of text.split(/([\n\t\b])/).filter(Boolean)) {
      const key = namedKeys[part];
      if (key) {
        await keys.press(key);
      } else {
        await keys.type(part);
        // A script is done typing before any list opens. Saving takes longer, so Enter and Tab meet the list as a person's do.
        if (!text.endsWith(part)) await this.#window.save(this.file);
      }
    }
  }

  /** Waits for the offer that Enter would take. */
  async seeOffer(label: string): Promise<void> {
    await this.#window.see(focusedOffer, label);
  }

  /** Types some letters, goes down the offers, which must open by themselves and have these labels, and takes the last. */
  async accept(letters: string, first: string, ...below: string[]): Promise<void> {
    await this.#window.keys.type(letters);
    await this.seeOffer(first);
    for (const label of below) {
      await this.#window.keys.press("ArrowDown");
      await this.seeOffer(label);
    }
    await this.#window.keys.press("Enter");
    await this.#window.save(this.file);
  }
}
