//! A URN's parts add up to it, and a child's URN keeps its name and type whatever its parent is.
#![no_main]

use ferrule_core::urn::{self, Urn};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (urn::package_of(text), urn::split_provider_reference(text));
    if let Some(Urn { stack, project, qualified_type, name }) = Urn::parse(text) {
        assert_eq!(format!("urn:pulumi:{stack}::{project}::{qualified_type}::{name}"), text);
    }
    let child = urn::create("dev", "shop", text, "a:b:C", text);
    let parsed = Urn::parse(&child).expect("a URN that we made");
    assert_eq!((parsed.type_token(), parsed.name), ("a:b:C", text));
});
