import { vi } from "vitest";

vi.useFakeTimers({ toFake: ["nextTick", "setImmediate", "setInterval", "clearInterval", "setTimeout"] });
