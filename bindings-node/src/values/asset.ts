/**
 * Files and bundles of files, as inputs.
 *
 * @module
 */

/** One file's content. */
export abstract class Asset {
  /** @internal */
  readonly __pulumiAsset = true;

  /** Whether `obj` is an asset. */
  static isInstance(obj: any): obj is Asset {
    return obj?.__pulumiAsset === true;
  }
}

/** The content of a local file. */
export class FileAsset extends Asset {
  /** The file's path. */
  readonly path: Promise<string>;

  constructor(path: string | Promise<string>) {
    super();
    this.path = Promise.resolve(path);
  }
}

/** Content given as text. */
export class StringAsset extends Asset {
  /** The content. */
  readonly text: Promise<string>;

  constructor(text: string | Promise<string>) {
    super();
    this.text = Promise.resolve(text);
  }
}

/** Content that the engine fetches. */
export class RemoteAsset extends Asset {
  /** Where it is: a `file:`, `http:` or `https:` URI. */
  readonly uri: Promise<string>;

  constructor(uri: string | Promise<string>) {
    super();
    this.uri = Promise.resolve(uri);
  }
}

/** A tree of files. */
export abstract class Archive {
  /** @internal */
  readonly __pulumiArchive = true;

  /** Whether `obj` is an archive. */
  static isInstance(obj: any): obj is Archive {
    return obj?.__pulumiArchive === true;
  }
}

/** An archive's members, by their names in it. */
export type AssetMap = Record<string, Asset | Archive>;

/** An archive put together from assets and other archives. */
export class AssetArchive extends Archive {
  /** The members. */
  readonly assets: Promise<AssetMap>;

  constructor(assets: AssetMap | Promise<AssetMap>) {
    super();
    this.assets = Promise.resolve(assets);
  }
}

/** A local folder, or a local tar or zip file. */
export class FileArchive extends Archive {
  /** Its path. */
  readonly path: Promise<string>;

  constructor(path: string | Promise<string>) {
    super();
    this.path = Promise.resolve(path);
  }
}

/** A tar or zip file that the engine fetches. */
export class RemoteArchive extends Archive {
  /** Where it is: a `file:`, `http:` or `https:` URI. */
  readonly uri: Promise<string>;

  constructor(uri: string | Promise<string>) {
    super();
    this.uri = Promise.resolve(uri);
  }
}
