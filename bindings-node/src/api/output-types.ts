import type { Output } from "./output";
import type { Resource } from "./resource";

/** A value, a promise of one, or an output. */
export type Input<T> = T | Promise<T> | OutputInstance<T>;

/** Inputs by name. */
export type Inputs = Record<string, Input<any>>;

/** The methods of an output. */
export interface OutputInstance<T> {
  /**
   * Makes an output from this one's value, which keeps its dependencies and secrecy. While the value is unknown,
   * as it may be in a preview, `func` is not called and the result is unknown too.
   */
  apply<U>(func: (t: T) => Promise<U>): Output<U>;
  /** The same, for a function that returns an output. */
  apply<U>(func: (t: T) => OutputInstance<U>): Output<U>;
  /** The same, for a function that returns a plain value. */
  apply<U>(func: (t: T) => U): Output<U>;
  /** The value, inside a serialized function that runs after the deployment. Anywhere else it throws. */
  get(): T;
}

/** The static side of {@link Output}. */
export interface OutputConstructor {
  /** The same as {@link output}. */
  create<T>(val: Input<T>): Output<Unwrap<T>>;
  /** The same, for a value that may be missing. */
  create<T>(val: Input<T> | undefined): Output<Unwrap<T | undefined>>;
  /** Whether `obj` is an output. */
  isInstance<T>(obj: any): obj is Output<T>;
}

/** `T` with every promise and output in it replaced by its value. */
export type Unwrap<T> = UnwrapSimple<T extends Promise<infer V> ? V : T extends OutputInstance<infer V> ? V : T>;

/** {@link Unwrap} for a type that is itself no promise or output. */
export type UnwrapSimple<T> = T extends string | number | boolean | null | undefined | CallableFunction | Resource
  ? T
  : T extends [any, ...any[]]
    ? UnwrappedObject<T>
    : T extends (infer Item)[]
      ? UnwrappedArray<Item>
      : T extends object
        ? UnwrappedObject<T>
        : never;

/** An array of unwrapped `T`. */
export type UnwrappedArray<T> = Unwrap<T>[];

/** `T` with each property unwrapped. */
export type UnwrappedObject<T> = { [Key in keyof T]: Unwrap<T[Key]> };

/** The properties that an output of `T` offers directly, each as an output. */
export type Lifted<T> = T extends string
  ? LiftedObject<string[], "length" | number>
  : T extends (infer Item)[]
    ? LiftedArray<Item>
    : T extends object
      ? LiftedObject<T, { [Key in keyof T]: T[Key] extends CallableFunction ? never : Key }[keyof T]>
      : unknown;

/** The properties `K` of `T`, each as an output. */
export type LiftedObject<T, K extends keyof T> = {
  [Key in K]: 0 extends 1 & T[Key]
    ? Output<any>
    : T[Key] extends OutputInstance<infer V> | Promise<infer V>
      ? Output<V>
      : Output<T[Key]>;
};

/** An array's length and items, each as an output. */
export type LiftedArray<T> = {
  /** The number of items. */
  readonly length: Output<number>;
  /** One item. */
  readonly [index: number]: Output<T>;
};
