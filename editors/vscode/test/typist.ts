import type { Workbench } from "./workbench.ts";

const focusedOffer = ".suggest-widget.visible .monaco-list-row.focused";
const namedKeys: Record<string, string> = { "\n": "Enter", "\t": "Tab", "\b": "Backspace" };

/** Types into the active file with the keys that a person uses: no Escape and no Ctrl+Space. */
export class Typist {
  readonly file: string;
  /** The file's text on disk after the last letter or accepted offer. */
  saved = "";
  readonly #window: Workbench;

  constructor(window: Workbench, file: string) {
    this.#window = window;
    this.file = file;
  }

  async type(text: string): Promise<void> {
    for (const part of text.split(/([\n\t\b])|(?<=: )/).filter(Boolean)) {
      const key = namedKeys[part];
      await (key ? this.#window.keys.press(key) : this.#window.keys.type(part));
      if (!key) await this.#save();
    }
  }

  /** A script outruns the list of offers. Saving does not, so the next key meets the list as a person's does. */
  async #save(): Promise<void> {
    this.saved = await this.#window.save(this.file);
  }

  /** Waits for the offer that Enter would take. */
  async seeOffer(label: string | RegExp): Promise<void> {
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
    await this.#save();
  }
}
