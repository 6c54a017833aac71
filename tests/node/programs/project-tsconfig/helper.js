// With `allowJs`, this file is compiled too.
export const double = (n) => n * 2;
