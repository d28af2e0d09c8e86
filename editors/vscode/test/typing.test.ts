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

const empty = { "deployment.yaml": "", "webservice.yaml": "", "cronjob.yaml": "", "secret.yaml": "", "notes.yaml": "" };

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

async function endsAsMeant(typist: Typist): Promise<void> {
  const meant = fs.readFileSync(path.join(import.meta.dirname, "../../testdata", typist.file), "utf8");
  assert.equal(await w.save(typist.file), meant.trimEnd());
  const report = execFileSync(server.binary(), ["check", "--fail-on", "warning", typist.file], { cwd: w.folder });
  assert.match(report.toString(), /1 object/);
}

types("types a Deployment by hand", "deployment.yaml", async (t) => {
  await t.type("apiVersion: apps/v1\nkind: Deployment\nmetadata:\nname: app\n\bspec:\n");
  await t.type("selector:\nmatchLabels:\napp: app\n\b\btemplate:\nmetadata:\nlabels:\napp: app\n\b\bspec:\n");
  await t.type("containers:\n- name: app\nimage: nginx\nports:\n- containerPort: 8080\n");
  await t.accept("prot", "protocol");
  await t.accept("", "TCP", "UDP");
  await t.type("\n\b\bimagePullPolicy: Always\n");
  await t.accept("secu", "securityContext");
  await t.accept("runAsN", "runAsNonRoot");
  await t.accept("", "true");
  await t.type("\n\bvolumeMounts:\n- name: data\nmountPath: /data\n\b\b\b\bvolumes:\n- name: data\nemptyDir: {}");
  await endsAsMeant(t);
});

types("types a derived kind from its skeleton", "webservice.yaml", async (t) => {
  await t.accept("Web", "WebService");
  await t.type("web\tweb\n");
  await t.accept("por", "port");
  await t.type("80\n");
  await t.accept("rou", "routes");
  await t.type("www\twww.example.com\npath: /shop");
  await endsAsMeant(t);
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
  await endsAsMeant(t);
});

types("keeps a free value that starts like an offer, and takes one that is picked", "secret.yaml", async (t) => {
  await t.type("apiVersion: v1\nkind: Secret\ntype: Op");
  await t.seeOffer("as typed");
  await t.type("\n---\napiVersion: v1\nkind: Secret\ntype: ");
  await t.accept("Op", "as typed", "Opaque");
  assert.equal(
    await w.save(t.file),
    "apiVersion: v1\nkind: Secret\ntype: Op\n---\napiVersion: v1\nkind: Secret\ntype: Opaque",
  );
});

types("leaves other YAML to VS Code", "notes.yaml", async (t) => {
  await t.type("todo:\n- what: gardening\n- what: ");
  await t.accept("gard", "gardening");
  assert.equal(await w.save(t.file), "todo:\n- what: gardening\n- what: gardening");
});
