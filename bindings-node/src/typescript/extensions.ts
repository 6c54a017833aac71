// The names of TypeScript files.

export const TYPESCRIPT = /\.([cm]?ts|tsx)$/;

/** The names that the source of the JavaScript file `name` can have. */
export function sourceNames(name: string): string[] {
  const [, stem, extension] = /^(.*)\.([cm]?js|jsx)$/s.exec(name) ?? [];
  if (!extension) return [];
  return [extension.replace("js", "ts"), ...(extension === "js" ? ["tsx"] : [])].map((one) => `${stem}.${one}`);
}
