// Types manifests key by key in a real VS Code, with its default settings for typing.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, before, it } from "node:test";
import { CodeServer } from "./code-server.ts";
import { Typist } from "./typist.ts";
import type { Workbench } from "./workbench.ts";

const server = new CodeServer();
let w: Workbench;

const names = ["deployment", "webservice", "cronjob", "secret", "text", "notes"];
const empty = Object.fromEntries(names.map((name) => [`${name}.yaml`, ""]));

before(async () => {
  await server.start();
  w = await server.open(["kro/webservice-rgd.yaml"], { ...empty, ".crd-ls.yaml": "" }, "notes.yaml");
  await w.seeStatus("1 kind");
});

after(() => server.stop());

function types(name: string, file: string, run: (typist: Typist) => Promise<void>): void {
  it(name, async () => {
    try {
      await w.open(file);
      await run(new Typist(w, file));
    } finally {
      await w.screenshot(`typed-${path.parse(file).name}`);
    }
  });
}

function endsAsMeant(typist: Typist): void {
  const meant = fs.readFileSync(path.join(import.meta.dirname, "../../testdata", typist.file), "utf8");
  assert.equal(typist.saved, meant.trimEnd());
  const report = execFileSync(server.binary(), ["check", "--fail-on", "warning", typist.file], { cwd: w.folder });
  assert.match(report.toString(), /checked 1 of 1 document/);
}

types("types a Deployment by hand", "deployment.yaml", async (t) => {
  await t.type("apiVersion: apps/v1\nkind: Deployment\nmetadata:\nname: app\n\bspec:\n");
  await t.type("selector:\nmatchLabels:\napp: app\n\b\btemplate:\nmetadata:\nlabels:\napp: app\n\b\bspec:\n");
  await t.type("containers:\n- name: app\nimage: nginx\nports:\n- containerPort: 8080\n");
  await t.accept("prot", "protocol");
  await t.accept("", "TCP", "SCTP", "UDP");
  await t.type("\n\b\bimagePullPolicy: Always\n");
  await t.accept("secu", "securityContext");
  await t.accept("runAsN", "runAsNonRoot");
  await t.accept("", "true");
  await t.type("\n\bvolumeMounts:\n- name: data\nmountPath: /data\n\b\b\b\bvolumes:\n- name: data\nemptyDir: {}");
  endsAsMeant(t);
});

types("types a derived kind from its skeleton", "webservice.yaml", async (t) => {
  await t.accept("Web", "WebService");
  await t.type("web\tweb\n");
  await t.accept("por", "port");
  await t.type("80\n");
  await t.accept("rou", "routes");
  await t.type("www\twww.example.com\npath: /shop");
  endsAsMeant(t);
});

types("accepts offers inside a skeleton, which goes on", "cronjob.yaml", async (t) => {
  await t.accept("Cron", "CronJob");
  await t.type("backup\t0 3 * * *\t");
  await t.accept("On", "OnFailure");
  await t.type("\n");
  await t.accept("nodeS", "nodeSelector");
  await t.type("disk: ssd\n\b");
  await t.accept("priorityC", "priorityClassName");
  await t.type("low\trestic");
  endsAsMeant(t);
});

types("keeps a free value that starts like an offer, and takes one that is picked", "secret.yaml", async (t) => {
  const start = "apiVersion: v1\nkind: Secret\ntype: ";
  await t.type(start);
  await t.seeOffer("Opaque");
  await t.type("O");
  await t.seeOffer(/^O\s*as typed/);
  await t.type("p");
  await t.seeOffer(/^Op\s*as typed/);
  await t.type(`\n---\n${start}`);
  await t.seeOffer("Opaque");
  await t.accept("O", "as typed", "Opaque");
  assert.equal(t.saved, `${start}Op\n---\n${start}Opaque`);
});

types("indents the text of a list item", "text.yaml", async (t) => {
  const start = "apiVersion: v1\nkind: Pod\nargs:\n";
  await t.type(`${start}- |\nsleep 1`);
  assert.equal(t.saved, `${start}  - |\n    sleep 1`);
});

types("leaves other YAML to VS Code", "notes.yaml", async (t) => {
  await t.type("todo:\n- gardening: today\n");
  await t.accept("gard", "gardening");
  assert.equal(t.saved, "todo:\n- gardening: today\ngardening");
});
