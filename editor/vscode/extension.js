const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("ppy").get("command");
  const documentSelector = [{ scheme: "file", language: "python" }];
  client = new LanguageClient("ppy", "PPy", { command, args }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
