// Run by Node: prints, for each glTF file, the errors that Khronos's validator finds.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

(async () => {
  const found = {};
  for (const file of process.argv.slice(2)) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
      maxIssues: 0,
      externalResourceFunction: async (uri) =>
        new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
    });
    const errors = report.issues.messages.filter((issue) => issue.severity === 0);
    found[file] = errors.map((issue) => `${issue.code} ${issue.pointer}`);
  }
  console.log(JSON.stringify(found));
})();
