#!/usr/bin/env node

import { loadTools, PACKAGE } from "./testing/tools";

process.exitCode = loadTools().runCli(process.argv.slice(2), process.execPath, PACKAGE);
