import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores([".build", ".venv", "dist", "target", "**/target", "bindings-node/lib", "sdk-docs/site"]),
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      // The API that Ferrule stands in for has `any` in its signatures.
      "@typescript-eslint/no-explicit-any": "off",
      // Programs are often CommonJS, and the package loads what is costly only when it is needed.
      "@typescript-eslint/no-require-imports": "off",
      // A rest parameter would show in the declarations of functions that only look for arguments beyond their own.
      "prefer-rest-params": "off",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
    },
  },
);
