import * as vscode from "vscode";
import type { Location } from "vscode-languageclient/node";
import { count } from "./count.ts";
import { toLocation } from "./locations.ts";
import type { Instance, Kind } from "./protocol.ts";
import type { Server } from "./server.ts";

const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
const failingIcon = new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));

/** Shows the workspace's kinds by system, each with its instances. */
export function registerKindsTree(server: Server): vscode.Disposable {
  return vscode.window.registerTreeDataProvider<vscode.TreeItem>("crd-ls.kinds", {
    onDidChangeTreeData: server.onDidChange,
    getTreeItem: (item) => item,
    getChildren(parent) {
      if (parent instanceof KindItem) {
        const failingFirst = parent.kind.instances.toSorted((a, b) => Number(b.failing) - Number(a.failing));
        return failingFirst.map(instanceItem);
      }
      const kinds = server.state.name === "running" ? server.state.inventory.kinds : [];
      if (parent) {
        return kinds.filter(({ system }) => system === parent.label).map((kind) => new KindItem(kind));
      }
      const systems = new Set(kinds.map(({ system }) => system));
      return [...systems].sort((a, b) => a.localeCompare(b)).map((system) => new vscode.TreeItem(system, Expanded));
    },
  });
}

/** A kind's row, which VS Code passes to the commands on its buttons. */
export class KindItem extends vscode.TreeItem {
  readonly kind: Kind;

  constructor(kind: Kind) {
    super(kind.kind, kind.instances.length > 0 ? Collapsed : None);
    const failing = kind.instances.filter((instance) => instance.failing).length;
    const instances = count(kind.instances.length, "instance") + (failing > 0 ? `, ${failing} failing` : "");
    this.kind = kind;
    this.contextValue = "kind";
    this.description = kind.error ? "broken template" : instances;
    this.tooltip = [`${kind.group}/${kind.versions.join(", ")}`, fileOf(kind.location), kind.error].join("\n").trim();
    this.iconPath = kind.error || failing > 0 ? failingIcon : new vscode.ThemeIcon("symbol-class");
    this.command = open(kind.location);
  }
}

function instanceItem({ name, location, failing }: Instance): vscode.TreeItem {
  const item = new vscode.TreeItem(name || "(no name)");
  item.description = fileOf(location);
  item.iconPath = failing ? failingIcon : new vscode.ThemeIcon("pass");
  item.command = open(location);
  return item;
}

function fileOf({ uri }: Location): string {
  return vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
}

function open(location: Location): vscode.Command {
  const { uri, range } = toLocation(location);
  return { title: "Open", command: "vscode.open", arguments: [uri, { selection: range }] };
}
