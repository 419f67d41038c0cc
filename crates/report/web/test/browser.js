// Starts the Chromium that is installed.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert(executablePath, "install chromium, or set CHROMIUM to a browser");

export const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
