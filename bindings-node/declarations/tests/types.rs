//! The types that a package's declarations give, and their cache.

use std::fs;
use std::path::PathBuf;

use ferrule_core::checks::{Field, Schema, Shape};
use ferrule_declarations::{Cache, Declarations, ResourceTypes};
use tempfile::TempDir;

const IMPORTS: &str = r#"import * as pulumi from "@pulumi/pulumi"; import * as inputs from "./types/input";"#;
const CLASS: &str = "export declare class Disk extends pulumi.CustomResource {
    static get(name: string, id: pulumi.Input<pulumi.ID>, state?: { arn: string }): Disk;
    static readonly kind: string;
    private readonly hidden;
    readonly arn: pulumi.Output<string>;
    readonly 'mount-points': pulumi.Output<{ path: string }[] | undefined>;
    constructor(name: string, args?: DiskArgs, opts?: pulumi.CustomResourceOptions);
}";

/// A project with the package `lab`, whose class `Disk` has one input, `it`.
struct Project(TempDir);

impl Project {
    fn with_input(written: &str, more: &str) -> Self {
        let project = Self(TempDir::new().expect("a temporary folder"));
        let args = format!("export interface DiskArgs {{ it?: {written} }}");
        project.write("lab/disk.d.ts", &format!("{IMPORTS}\n{CLASS}\n{args}\n{more}"));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `name` is under `node_modules`.
    fn write(&self, name: &str, text: &str) {
        let file = self.path("node_modules").join(name);
        fs::create_dir_all(file.parent().expect("a folder")).expect("a new folder");
        fs::write(file, text).expect("a new file");
    }

    fn class(&self, script: &str, name: &str) -> Option<ResourceTypes> {
        Declarations::new(Cache::open(&self.path("cache")))
            .resource(&self.path("node_modules").join(script), name)
    }

    fn input(&self) -> String {
        let disk = self.class("lab/disk.js", "Disk").expect("the class");
        let Shape::Object(fields) = disk.shape() else { panic!("the inputs are not an object") };
        show(fields[0].schema.as_ref(), 4)
    }

    fn entries(&self) -> Vec<PathBuf> {
        fs::read_dir(self.path("cache")).expect("the cache").map(|it| it.expect("an entry").path()).collect()
    }
}

fn show(schema: &dyn Schema, levels: usize) -> String {
    match schema.shape() {
        _ if levels == 0 => "…".to_owned(),
        Shape::Any => "any".to_owned(),
        Shape::Scalar => "scalar".to_owned(),
        Shape::List(element) => format!("[{}]", show(element.as_ref(), levels - 1)),
        Shape::Map(element) => format!("{{*: {}}}", show(element.as_ref(), levels - 1)),
        Shape::Object(fields) => show_fields(&fields, levels),
    }
}

fn show_fields(fields: &[Field<'_>], levels: usize) -> String {
    let fields =
        fields.iter().map(|it| format!("{}: {}", it.wire_name, show(it.schema.as_ref(), levels - 1)));
    format!("{{{}}}", Vec::from_iter(fields).join(", "))
}

#[test]
fn the_forms_that_the_generator_writes_are_understood() {
    let tier = r#"export declare const Tier: { readonly A: "a"; readonly B: -1 };
        export type Tier = (typeof Tier)[keyof typeof Tier];"#;
    for (written, more, expected) in [
        ("pulumi.Input<string | undefined>", "", "scalar"),
        (r#"pulumi.Input<"v1" | number | null>"#, "", "scalar"),
        ("pulumi.Input<pulumi.Input<boolean>[]>", "", "[scalar]"),
        ("readonly (string | number)[]", "", "[scalar]"),
        ("Array<pulumi.ID>", "", "[scalar]"),
        ("pulumi.Input<{ [key: string]: pulumi.Input<string> }>", "", "{*: scalar}"),
        ("Record<string, any>", "", "{*: any}"),
        ("string | Tier", tier, "scalar"),
        ("Tier", "declare enum Tier { A }", "scalar"),
        ("Spec", r#"interface Spec { "a.b": string; $ref?: number }"#, "{a.b: scalar, $ref: scalar}"),
        ("Rule", "interface Rule { and: Rule[] }", "{and: [{and: […]}]}"),
        ("In<string>", r#"import { Input as In } from "@pulumi/pulumi";"#, "scalar"),
    ] {
        assert_eq!(Project::with_input(written, more).input(), expected, "{written}");
    }
}

#[test]
fn a_type_that_is_not_certain_is_anything() {
    let deep = format!("{}string{}", "(".repeat(5000), ")".repeat(5000));
    for (written, more) in [
        ("string | { a: string }", ""),
        ("{ a: string } | { b: string }", ""),
        ("{ a: string } & { b: string }", ""),
        ("{ a: string; [key: string]: string }", ""),
        ("{ a: string; [computed]: string }", ""),
        ("{ [index: number]: string }", ""),
        ("{}", ""),
        ("pulumi.asset.Archive", ""),
        ("Disk", ""),
        ("Missing", ""),
        ("inputs.Missing", ""),
        ("Partial<{ a: string }>", ""),
        ("A", "interface A extends B { a: string } interface B { b: string }"),
        ("A", "interface A { a: string } interface A { b: string }"),
        ("A", "interface A<T = any> { a: T } type T = string;"),
        ("A", "type A = B | B; type B = A | A;"),
        ("A", "declare const A: { one: { a: string } }; type A = (typeof A)[keyof typeof A];"),
        ("A", r#"import { A } from "./disk"; export { A };"#),
        ("Array<string>", r#"import { Array } from "missing";"#),
        ("other.Input<string>", r#"import * as other from "other";"#),
        (&deep, ""),
    ] {
        assert_eq!(Project::with_input(written, more).input(), "any", "{written} {more}");
    }
}

#[test]
fn a_name_means_the_nearest_declaration() {
    let project = Project::with_input("inputs.apps.v1.Spec", "");
    project.write(
        "lab/types/input.d.ts",
        "export interface Size { top: string }
        export interface Other { top: string }
        export declare namespace apps { interface Size { near: string } }
        export declare namespace apps.v1 { interface Spec { size: Size; other: Other } }",
    );
    assert_eq!(project.input(), "{size: {near: scalar}, other: {top: scalar}}");
}

#[test]
fn a_component_gets_types_from_its_own_copy_of_another_package() {
    let project = Project::with_input("cloud.types.input.Net", r#"import * as cloud from "@scope/cloud";"#);
    for (folder, field) in [("@scope/cloud", "hoisted"), ("lab/node_modules/@scope/cloud", "nested")] {
        let write = |name: &str, text: &str| project.write(&format!("{folder}/{name}"), text);
        write("package.json", r#"{"main": "bin/index.js"}"#);
        write("bin/index.d.ts", r#"import * as types from "./types"; export { types };"#);
        write("bin/types/index.d.ts", r#"export * as input from "./input.js";"#);
        write("bin/types/input.d.ts", r#"export * from "./none"; export * from "./net";"#);
        write("bin/types/none.d.ts", "interface Net { unexported: string } export {};");
        write("bin/types/net.d.ts", &format!("interface N {{ {field}: string }} export {{ N as Net }};"));
        assert_eq!(project.input(), format!("{{{field}: scalar}}"));
    }
    project
        .write("lab/node_modules/@scope/cloud/package.json", r#"{"main": "bin", "exports": "./other.js"}"#);
    assert_eq!(project.input(), "any");
}

#[test]
fn the_outputs_are_the_public_properties() {
    let disk = Project::with_input("string", "").class("lab/disk.js", "Disk").expect("the class");
    let outputs = disk.outputs().expect("its outputs");
    assert_eq!(show_fields(&outputs, 4), "{arn: scalar, mount-points: [{path: scalar}]}");
}

#[test]
fn a_provider_has_only_the_names_of_its_inputs() {
    let provider = "export declare class Provider extends pulumi.ProviderResource {
        constructor(name: string, args?: DiskArgs);
    }";
    let provider =
        Project::with_input("{ a: string }", provider).class("lab/disk.js", "Provider").expect("it");
    assert_eq!(show(&provider, 4), "{it: any}");
    assert!(provider.outputs().is_none());
}

#[test]
fn a_package_that_runs_from_source_has_types_too() {
    let project = Project::with_input("string", "");
    let class = "export class Disk extends pulumi.CustomResource {
        declare public readonly arn: pulumi.Output<string>;
        constructor(name: string, args: inputs.Args)
        constructor(name: string, argsOrState?: inputs.Args | { arn: string }) { super('t', name, {}); }
    }";
    project.write("lab/disk.ts", &format!("{IMPORTS}{class}"));
    project.write("lab/types/input.ts", "export interface Args { size: number }");
    assert_eq!(show(&project.class("lab/disk.ts", "Disk").expect("the class"), 4), "{size: scalar}");
}

#[test]
fn unusable_declarations_give_no_types() {
    let project = Project::with_input("string", "export declare class Big extends Disk {}");
    assert!(project.class("lab/other.js", "Disk").is_none());
    assert!(project.class("lab/disk.js", "DiskArgs").is_none());
    assert!(project.class("lab/disk.js", "Big").is_none());
    assert!(Project::with_input("string", "interface Cut {").class("lab/disk.js", "Disk").is_none());
}

#[test]
fn a_file_is_read_only_when_a_path_leads_into_it() {
    let project = Project::with_input("inputs.A", "");
    project.write("lab/types/input.d.ts", "export interface A { a: string }");
    show(&project.class("lab/disk.js", "Disk").expect("the class"), 0);
    assert_eq!(project.entries().len(), 1);
    project.input();
    assert_eq!(project.entries().len(), 2);
}

#[test]
fn an_edit_that_keeps_the_size_and_time_of_a_file_is_seen() {
    let project = Project::with_input("inputs.A", "");
    for field in ["a", "b", "a"] {
        project.write("lab/types/input.d.ts", &format!("export interface A {{ {field}: string }}"));
        let file = fs::File::options().write(true).open(project.path("node_modules/lab/types/input.d.ts"));
        file.and_then(|file| file.set_modified(std::time::UNIX_EPOCH)).expect("a new time");
        assert_eq!(project.input(), format!("{{{field}: scalar}}"));
    }
}

#[test]
fn a_damaged_entry_is_rebuilt() {
    let project = Project::with_input("{ size: string }", "");
    project.input();
    let [entry] = &project.entries()[..] else { panic!("not one entry") };
    let whole = fs::read_to_string(entry).expect("the entry");
    for damaged in [&whole.replace("size", "sise"), &whole[..whole.len() / 2], ""] {
        fs::write(entry, damaged).expect("a damaged entry");
        assert_eq!(project.input(), "{size: scalar}");
        assert_eq!(fs::read_to_string(entry).expect("the entry"), whole);
    }
}

#[cfg(unix)]
#[test]
fn an_entry_is_private_and_written_once() {
    use std::os::unix::fs::MetadataExt;
    let project = Project::with_input("string", "");
    let run = || {
        project.input();
        let metadata = fs::metadata(&project.entries()[0]).expect("the entry");
        (metadata.mode() & 0o777, metadata.ino())
    };
    let first = run();
    assert_eq!(first.0, 0o600);
    assert_eq!(run(), first);
}

#[test]
fn an_entry_is_read_only_under_its_own_name_and_stamp() {
    let folder = TempDir::new().expect("a temporary folder");
    let root = folder.path().join("cache");
    let cache = Cache::open(&root).expect("a cache");
    cache.write("files/a", "1", b"body");
    fs::copy(root.join("files/a"), root.join("files/b")).expect("a copy");
    assert_eq!(cache.read("files/a", "1"), Some(b"body".to_vec()));
    assert_eq!((cache.read("files/a", "2"), cache.read("files/b", "1")), (None, None));
}
