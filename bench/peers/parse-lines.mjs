import fs from "node:fs";
import readline from "node:readline";

readline.createInterface({ input: fs.createReadStream(process.argv[2]) }).on("line", (line) => JSON.parse(line));
