/**
 * Runs a program on the simulator, keeps the resulting state, and plans a second version against it.
 *
 * @module ferrule/testing
 */

import "./entry";

export { type MockOptions, withMocks } from "./testing/mocks";
export * from "./testing/plan";
export * from "./testing/stack";
