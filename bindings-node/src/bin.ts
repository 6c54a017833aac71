#!/usr/bin/env node

import path = require("node:path");

import { addon } from "./values/native";

process.exitCode = addon.runCli(process.argv.slice(2), process.execPath, path.join(__dirname, "..", ".."));
