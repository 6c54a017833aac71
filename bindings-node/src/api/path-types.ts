// Types that check a property path against a resource class. They follow only the path that was written, one segment at
// a time, since a class such as a Kubernetes Deployment has thousands of paths. The grammar is in core/src/path.

/** A resource class. */
export type ResourceClass = new (...args: any[]) => {
  /** Every resource has one. */
  urn: unknown;
};

/** The class of a resource that a provider manages. */
export type CustomResourceClass = new (...args: any[]) => {
  /** Every resource has one. */
  urn: unknown;
  /** A component has none. */
  id: unknown;
};

/**
 * `Path` if it is a property path of `Class`. Otherwise the paths that are valid where it goes wrong, which the editor
 * offers and the compiler's error lists. A path that is put together at run time is not checked.
 */
export type PropertyPath<Class, Path> = Path extends string
  ? Record<never, never> extends Record<Path, 1>
    ? Path
    : Verdict<Path, Start<Class, Path>>
  : never;

type Verdict<Path, Result> = [Result] extends [true] ? Path : Listed<Exclude<Result, Path>>[0];

/** Builds a union anew, so that an error lists its members instead of the name of an alias. */
type Listed<T> = T extends unknown ? [T] : never;

/** An output is accepted too, as `tagsAll` and `additionalSecretOutputs` need, but it is not offered. */
type Start<Class, Path extends string> = Class extends new (name: any, args: infer Args, ...rest: any[]) => infer Made
  ? Path extends ""
    ? Offers<Plain<Args>, "">
    : [Walk<Plain<Args>, Path, "">] extends [true]
      ? true
      : FirstKey<Path> extends Exclude<OutputNames<Made>, keyof NonNullable<Args>>
        ? Walk<Made, Path, "">
        : Walk<Plain<Args>, Path, "">
  : true;

type OutputNames<Made> = {
  [Key in keyof Made]: Made[Key] extends { apply: unknown; get(): unknown } ? Key : never;
}[keyof Made];

type FirstKey<Path extends string> = Path extends `.${infer Rest}`
  ? FirstKey<Rest>
  : Path extends `["${infer Key}"]${string}`
    ? Key
    : Bare<Path>;

/** A value's type without the promises and outputs around it. */
type Plain<T> = unknown extends T
  ? unknown
  : T extends undefined | null
    ? never
    : T extends Promise<infer Value>
      ? Plain<Value>
      : T extends { apply: unknown; get(): infer Value }
        ? Plain<Value>
        : T;

/**
 * Gives `true` if `Rest` is a path in a `T`, and otherwise the paths to offer. `Done` is the text that led to `T`.
 * Every step is a tail call, so a long path stays within the compiler's limit on depth.
 */
type Walk<T, Rest extends string, Done extends string> = Rest extends ""
  ? true
  : true extends TakesAnyPath<T>
    ? true
    : Rest extends `.${infer After}`
      ? After extends ""
        ? Offers<T, `${Done}.`>
        : Walk<T, After, `${Done}.`>
      : Rest extends `[${infer Inside}`
        ? Bracketed<T, Inside, Done>
        : Rest extends `${Bare<Rest>}${infer After}`
          ? Enter<T, Child<T, Bare<Rest>>, Bare<Rest>, After, Done>
          : true;

/** A string may hold JSON. An object without declared fields is, for example, an asset. */
type TakesAnyPath<T> = unknown extends T ? true : T extends string ? true : [keyof T] extends [never] ? true : false;

/** The key at the start of `Text`. */
type Bare<Text extends string> = Before<Before<Text, ".">, "[">;
type Before<Text extends string, Mark extends string> = Text extends `${infer Head}${Mark}${string}` ? Head : Text;

/** Goes on in `Found`, which the segment `Text` has selected in `T`. */
type Enter<T, Found, Text extends string, Rest extends string, Done extends string> = [Found] extends [never]
  ? Text extends `${infer Letter}${string}`
    ? Preferring<Offers<T, Done>, `${Done}${Letter}${string}`>
    : never
  : Walk<Found, Rest, `${Done}${Text}`>;

/** The compiler shortens a long list in an error, so only the names with the same first letter are offered, if any. */
type Preferring<All, Wanted> = [Extract<All, Wanted>] extends [never] ? All : Extract<All, Wanted>;

/** `Text` is what follows a `[`. */
type Bracketed<T, Text extends string, Done extends string> = Text extends `"${infer Quoted}`
  ? Text extends `"${QuotedText<Quoted>}"]${infer Rest}`
    ? Enter<T, Child<T, QuotedText<Quoted>>, `["${QuotedText<Quoted>}"]`, Rest, Done>
    : Offers<T, Done>
  : Text extends `*]${infer Rest}`
    ? Enter<T, Child<T, "*">, "[*]", Rest, Done>
    : Text extends `${Before<Text, "]"> & `${number}`}]${infer Rest}`
      ? Enter<T, Item<T>, `[${Before<Text, "]">}]`, Rest, Done>
      : [Item<T>] extends [never]
        ? Offers<T, Done>
        : Selector<Item<T>, FieldText<Text>, Text, Done>;

/** `Text` is what follows the `[` of `[Field=value]`, and `T` is the type of the list's items. */
type Selector<T, Field extends string, Text extends string, Done extends string> = Field extends ""
  ? ItemOffers<T, Done>
  : Text extends `${Field}=${infer Value}`
    ? [Walk<T, Field, "">] extends [true]
      ? Value extends `${ValueText<Value>}]${infer Rest}`
        ? Walk<T, Rest, `${Done}[${Field}=${ValueText<Value>}]`>
        : `${Done}[${Text}]`
      : `${Done}[${Walk<T, Field, ""> & string}=${Value}`
    : Field extends `${string}.${string}`
      ? `${Done}[${[Walk<T, Field, "">] extends [true] ? Field : Walk<T, Field, ""> & string}=`
      : ItemOffers<T, Done>;

/** The text before the first `=` that is outside quotes. */
type FieldText<Text extends string, Read extends string = ""> =
  Before<Text, "="> extends `${infer Head}"${string}`
    ? Text extends `${Head}"${infer Quoted}`
      ? Quoted extends `${QuotedText<Quoted>}"${infer Rest}`
        ? FieldText<Rest, `${Read}${Head}"${QuotedText<Quoted>}"`>
        : `${Read}${Text}`
      : never
    : `${Read}${Before<Text, "=">}`;

type ValueText<Text extends string> = Text extends `"${infer Quoted}` ? `"${QuotedText<Quoted>}"` : Before<Text, "]">;

/** The text before the first quote that follows no backslash. */
type QuotedText<Text extends string, Read extends string = ""> = Text extends `${infer Head}"${infer Rest}`
  ? Head extends `${string}\\`
    ? QuotedText<Rest, `${Read}${Head}"`>
    : `${Read}${Head}`
  : `${Read}${Text}`;

type Item<T> = T extends readonly (infer Value)[] ? Plain<Value> : never;

/** What a key, or a pattern of keys, selects in a `T`. */
type Child<T, Key extends string> = T extends readonly unknown[]
  ? Key extends "*"
    ? Item<T>
    : never
  : T extends object
    ? string extends keyof T
      ? Plain<T[Key & keyof T]>
      : Plain<T[Extract<Names<T>, Key | Pattern<Key>>]>
    : never;

type Names<T> = keyof T & string;

/** The texts that a key with `*` and `\*` matches. */
type Pattern<Key extends string> = Key extends `${infer Head}**${infer Rest}`
  ? Head extends `${string}\\`
    ? string
    : Pattern<`${Head}*${Rest}`>
  : Key extends `${infer Head}*${infer Rest}`
    ? Head extends `${infer Literal}\\`
      ? `${Literal}*${Pattern<Rest>}`
      : `${Head}${string}${Pattern<Rest>}`
    : Key extends `${infer Head}\\"${infer Rest}`
      ? `${Head}"${Pattern<Rest>}`
      : Key;

/** The paths that are one segment longer than `Done`, or `Done` itself if a path must end at a `T`. */
type Offers<T, Done extends string> = T extends readonly unknown[]
  ? `${WithoutDot<Done>}[${"*" | 0}]`
  : T extends object
    ? string extends keyof T
      ? `${WithoutDot<Done>}[*]`
      : Extend<WithoutDot<Done>, Names<T>>
    : WithoutDot<Done>;

type ItemOffers<T, Done extends string> =
  | `${Done}[*]`
  | `${Done}[0]`
  | (T extends readonly unknown[]
      ? never
      : T extends object
        ? `${Done}[${string extends keyof T ? never : Names<T>}=`
        : never);

type WithoutDot<Text extends string> = Text extends `${infer Head}.` ? WithoutDot<Head> : Text;

type Extend<Done extends string, Key extends string> = Key extends `${string}${"." | "["}${string}`
  ? `${Done}["${Key}"]`
  : Done extends ""
    ? Key
    : `${Done}.${Key}`;
