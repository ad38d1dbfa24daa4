#!/usr/bin/env node
import { main } from './main.js';

await main(['eval', ...process.argv.slice(2)]);
