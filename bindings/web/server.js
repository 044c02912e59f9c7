// Serves `dist` to this machine alone.

import { fileURLToPath } from "node:url";
import { context } from "esbuild";

const servedir = fileURLToPath(new URL("dist", import.meta.url));
const { port } = await (await context({})).serve({
  servedir,
  host: "127.0.0.1",
  port: Number(process.env.PORT ?? 8000),
});
console.log(`The playground is at http://127.0.0.1:${port}/`);
