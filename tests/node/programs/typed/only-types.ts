export interface Unused {
  size: undefined;
}
