// Plays a folder of convos with botium-core, 64 at once, and prints the seconds that this took.
const { BotDriver } = require("botium-core");
const [url, folder] = process.argv.slice(2);

async function main() {
  const driver = new BotDriver({
    CONTAINERMODE: "simplerest",
    SIMPLEREST_URL: url,
    SIMPLEREST_METHOD: "POST",
    SIMPLEREST_BODY_TEMPLATE: '{"session": "{{botium.conversationId}}", "text": "{{msg.messageText}}"}',
    SIMPLEREST_RESPONSE_JSONPATH: "$.messages[*]",
  });
  const compiler = driver.BuildCompiler();
  compiler.ReadScriptsFromDirectory(folder);
  compiler.ExpandConvos();
  const convos = [...compiler.convos];
  const containers = await Promise.all(Array.from({ length: 64 }, () => driver.Build()));
  const began = performance.now();
  await Promise.all(
    containers.map(async (container) => {
      for (let convo; (convo = convos.pop()); ) {
        await container.Start();
        // A wrong reply rejects, and so ends the script with an error.
        await convo.Run(container);
        await container.Stop();
      }
    }),
  );
  console.log((performance.now() - began) / 1000);
  await Promise.all(containers.map((container) => container.Clean()));
}

main().then(() => process.exit(0));
