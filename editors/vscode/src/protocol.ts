// What crd-ls adds to the Language Server Protocol.
import { type Location, NotificationType, RequestType } from "vscode-languageclient/node";

export interface Instance {
  name: string;
  location: Location;
  failing: boolean;
}

/** A kind that a template in the workspace defines. */
export interface Kind {
  group: string;
  kind: string;
  versions: string[];
  system: string;
  location: Location;
  error?: string;
  instances: Instance[];
}

export interface Inventory {
  kubernetesVersion: string;
  kinds: Kind[];
}

export interface KindName {
  apiVersion: string;
  kind: string;
}

export interface KnownKind extends KindName {
  system: string;
  derived: boolean;
}

/** The templates of a file, or only that of one kind. */
export interface Templates {
  uri: string;
  kind?: string;
}

export const kindsRequest = new RequestType<object, Inventory, void>("crd-ls/kinds");
export const knownKindsRequest = new RequestType<object, KnownKind[], void>("crd-ls/knownKinds");
export const skeletonRequest = new RequestType<KindName & { uri?: string }, { snippet: string }, void>(
  "crd-ls/skeleton",
);
export const derivedCRDRequest = new RequestType<Templates, { text: string }, void>("crd-ls/derivedCRD");
export const renderRequest = new RequestType<{ uri: string }, { text: string }, void>("crd-ls/render");
export const changedNotification = new NotificationType<object>("crd-ls/changed");
export const restartNotification = new NotificationType<object>("crd-ls/restart");
export const importCommand = "crd-ls.import";
